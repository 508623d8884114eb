#include "image/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <type_traits>

#include "base/error.hpp"

namespace warploupe {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

struct Array {
    std::string_view dtype;  // "<f4"
    bool fortranOrder = false;
    std::vector<std::int64_t> axes;
    std::string_view data;

    std::string_view type() const { return dtype.substr(1); }

    void requireElements(std::size_t count, std::size_t bytesEach) const {
        if (data.size() / bytesEach < count) {
            throw Error("the file is cut short: it holds {} of {} elements.", data.size() / bytesEach, count);
        }
    }

    template <typename T>
    T element(std::size_t index) const {
        std::array<char, sizeof(T)> bytes{};
        std::memcpy(bytes.data(), data.data() + index * sizeof(T), sizeof(T));
        if (dtype[0] == '>') std::ranges::reverse(bytes);
        return std::bit_cast<T>(bytes);
    }
};

// What follows `'key':` in the header, which is a Python dictionary.
std::string_view valueOf(std::string_view header, std::string_view key) {
    const std::size_t colon = header.find(':', header.find(key));
    const std::size_t start = colon == std::string_view::npos ? colon : header.find_first_not_of(' ', colon + 1);
    if (start == std::string_view::npos) throw Error("its .npy header has no '{}'.", key);
    return header.substr(start);
}

std::vector<std::int64_t> parseAxes(std::string_view tuple) {
    tuple = tuple.substr(0, tuple.find(')'));
    std::vector<std::int64_t> axes;
    for (std::size_t at = 0; (at = tuple.find_first_not_of("(, L", at)) != std::string_view::npos;) {
        const auto [end, error] = std::from_chars(tuple.data() + at, tuple.data() + tuple.size(), axes.emplace_back());
        if (error != std::errc()) throw Error("the shape in its .npy header is damaged.");
        at = static_cast<std::size_t>(end - tuple.data());
    }
    return axes;
}

Array parse(std::string_view bytes) {
    if (!isNpy(bytes) || bytes.size() < 12) throw Error("it is not a .npy array, or is cut short.");
    const std::size_t lengthBytes = bytes[6] == 1 ? 2 : 4;
    std::uint32_t length = 0;
    std::memcpy(&length, bytes.data() + 8, lengthBytes);
    bytes.remove_prefix(8 + lengthBytes);
    if (bytes.size() < length) throw Error("its .npy header is cut short.");
    const std::string_view header = bytes.substr(0, length);
    const std::string_view descr = valueOf(header, "descr");
    if (descr[0] == '[') throw Error("it is a structured array. Save a plain array of numbers.");
    const std::string_view dtype = descr.substr(1, descr.find(descr[0], 1) - 1);
    if (dtype.empty()) throw Error("the dtype in its .npy header is damaged.");
    return {dtype, valueOf(header, "fortran_order").starts_with("True"), parseAxes(valueOf(header, "shape")),
            bytes.substr(length)};
}

template <typename T>
double maximumOf() {
    if constexpr (std::is_unsigned_v<T>) return static_cast<double>(std::numeric_limits<T>::max());
    return 1;
}

template <typename T>
Image convert(const Array& array, double maximum = maximumOf<T>()) {
    const Shape shape = shapeFromAxes(array.axes);
    array.requireElements(shape.samples(), sizeof(T));
    Image image(shape);
    std::size_t next = 0;
    for (std::size_t y = 0; y < static_cast<std::size_t>(shape.height); ++y) {
        for (std::size_t x = 0; x < static_cast<std::size_t>(shape.width); ++x) {
            for (std::size_t c = 0; c < static_cast<std::size_t>(shape.channels); ++c, ++next) {
                const std::size_t index = array.fortranOrder ? (c * shape.width + x) * shape.height + y : next;
                image.samples[next] = static_cast<float>(array.element<T>(index) / maximum);
            }
        }
    }
    return image;
}

std::string header(std::string_view dtype, const std::vector<std::int64_t>& axes) {
    std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': (", dtype);
    for (const std::int64_t axis : axes) text += fmt::format("{}, ", axis);
    text += ")}";
    text.append(63 - (text.size() + 10) % 64, ' ').push_back('\n');  // The data starts at a multiple of 64.
    return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
           static_cast<char>(text.size() / 256) + text;
}

template <typename T>
std::string_view bytesOf(const T* values, std::size_t count) {
    return {reinterpret_cast<const char*>(values), count * sizeof(T)};
}

template <typename T>
std::optional<std::string> asUnsigned(const Image& image, std::string_view dtype) {
    std::vector<T> values;
    for (const float sample : image.samples) {
        if (std::isnan(sample) || sample < 0 || sample > 1) return std::nullopt;
        values.push_back(static_cast<T>(std::lrint(sample * maximumOf<T>())));
        if (static_cast<float>(values.back() / maximumOf<T>()) != sample) return std::nullopt;
    }
    return header(dtype, image.shape.axes()).append(bytesOf(values.data(), values.size()));
}

}  // namespace

std::string compactNpy(const Image& image) {
    std::optional<std::string> npy = asUnsigned<std::uint8_t>(image, "|u1");
    if (!npy) npy = asUnsigned<std::uint16_t>(image, "<u2");
    return npy ? std::move(*npy) : npyHeader(image.shape).append(sampleBytes(image));
}

bool isNpy(std::string_view bytes) { return bytes.starts_with(magic); }

Image imageFromNpy(std::string_view bytes) {
    const Array array = parse(bytes);
    const std::string_view type = array.type();
    if (type == "f2") return convert<_Float16>(array);
    if (type == "f4") return convert<float>(array);
    if (type == "f8") return convert<double>(array);
    if (type == "b1") return convert<std::uint8_t>(array, 1);
    if (type == "u1") return convert<std::uint8_t>(array);
    if (type == "u2") return convert<std::uint16_t>(array);
    if (type == "u4") return convert<std::uint32_t>(array);
    if (type == "u8") return convert<std::uint64_t>(array);
    if (type == "i1") return convert<std::int8_t>(array);
    if (type == "i2") return convert<std::int16_t>(array);
    if (type == "i4") return convert<std::int32_t>(array);
    if (type == "i8") return convert<std::int64_t>(array);
    throw Error("its dtype '{}' is not an integer or a float of up to 64 bits. Save it as float32.", array.dtype);
}

std::vector<std::int64_t> integersFromNpy(std::string_view bytes) {
    const Array array = parse(bytes);
    if (array.type() != "i8" || array.axes.size() > 1) throw Error("it is not a list of int64.");
    const auto count = static_cast<std::size_t>(array.axes.empty() ? 1 : array.axes[0]);
    array.requireElements(count, sizeof(std::int64_t));
    std::vector<std::int64_t> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = array.element<std::int64_t>(i);
    return values;
}

std::string textFromNpy(std::string_view bytes) {
    const Array array = parse(bytes);
    if (!array.type().starts_with('U') || !array.axes.empty()) throw Error("it is not a string.");
    std::string text;
    for (std::size_t i = 0; i < array.data.size() / 4; ++i) {
        if (const auto code = array.element<std::uint32_t>(i)) text += code < 128 ? static_cast<char>(code) : '?';
    }
    return text;
}

std::string npyHeader(const Shape& shape) { return header("<f4", shape.axes()); }

TypedArray arrayFromNpy(std::string_view bytes) {
    const Array array = parse(bytes);
    const std::string_view type = array.type();
    if (type.size() != 2 || std::string_view("biuf").find(type[0]) == type.npos ||
        std::string_view("1248").find(type[1]) == type.npos) {
        throw Error("its dtype '{}' is not an integer or a float of up to 64 bits.", array.dtype);
    }
    const auto size = static_cast<std::size_t>(type[1] - '0');
    std::size_t count = 1;
    for (const std::int64_t axis : array.axes) {
        if (axis < 0 || __builtin_mul_overflow(count, axis, &count)) throw Error("its shape is damaged.");
    }
    array.requireElements(count, size);
    TypedArray result{std::string(type), array.axes, std::string(array.data.substr(0, count * size))};
    for (std::size_t i = 0; i < count && (array.fortranOrder || array.dtype[0] == '>'); ++i) {
        std::size_t source = array.fortranOrder ? 0 : i;
        for (std::size_t axis = array.axes.size(), rest = i; array.fortranOrder && axis-- > 0;) {
            source = source * array.axes[axis] + rest % array.axes[axis];
            rest /= array.axes[axis];
        }
        char* element = &result.data[i * size];
        array.data.copy(element, size, source * size);
        if (array.dtype[0] == '>') std::reverse(element, element + size);
    }
    return result;
}

std::string npyHeader(const TypedArray& array) {
    return header((array.dtype.ends_with('1') ? "|" : "<") + array.dtype, array.axes);
}

std::string_view sampleBytes(const Image& image) { return bytesOf(image.samples.data(), image.samples.size()); }

std::string npyFromInteger(std::int64_t value) { return header("<i8", {}).append(bytesOf(&value, 1)); }

std::string npyFromIntegers(const std::vector<std::int64_t>& values) {
    return header("<i8", {std::ssize(values)}).append(bytesOf(values.data(), values.size()));
}

std::string npyFromText(std::string_view ascii) {
    const std::u32string wide(ascii.begin(), ascii.end());
    return header(fmt::format("<U{}", wide.size()), {}).append(bytesOf(wide.data(), wide.size()));
}

}  // namespace warploupe
