#include "analysis/launch_terms.hpp"

#include <algorithm>
#include <set>

#include "analysis/source_map.hpp"
#include "base/error.hpp"
#include "base/platform.hpp"
#include "base/text.hpp"

namespace warploupe {

std::string userPathOf(const Kernel& kernel, SourceLine place) {
    const std::map<int, std::string>& files = kernel.module->ptx(Build::Debug).files;
    if (place.line == 0 || !files.contains(place.file)) return {};
    const std::map<std::string, std::string>& names = kernel.module->code().userPaths;
    const auto found = names.find(files.at(place.file));
    return found != names.end() ? found->second : fileNameOf(files.at(place.file));
}

std::vector<SourceFile> sourceFilesOf(const Kernel& kernel) {
    const SourceMap map(kernel, Build::Debug);
    std::vector<SourceFile> files;
    std::set<SourceLine> seen;
    for (int pc = 0; pc < std::ssize(map.program.ops); ++pc) {
        const SourceLine place = map.placeAt(pc);
        if (!map.isOwn(place) || !seen.insert(place).second) continue;
        auto file = std::ranges::find(files, place.file, &SourceFile::number);
        if (file == files.end()) {
            file = files.insert(file, {place.file, fileNameOf(userPathOf(kernel, place)), map.texts.at(place.file)});
        }
        file->codeLines.insert(std::ranges::lower_bound(file->codeLines, place.line), place.line);
    }
    return files;
}

const Layout& layoutOf(const Launch& launch, int argument) {
    if (argument < 0 || argument >= std::ssize(launch.arguments) || !launch.arguments[argument].buffer)
        throw Error("Argument {} of {} is not a buffer.", argument + 1, launch.kernel.name);
    return launch.arguments[argument].buffer->layout;
}

const Buffer& writersOf(const Step& step, int argument) {
    layoutOf(step.launch, argument);
    if (argument >= std::ssize(step.writers) || !step.writers[argument])
        throw Error("The kernel only reads '{}', so it has no writers.", step.launch.arguments[argument].name);
    return *step.writers[argument];
}

ThreadId requireThread(const Grid& grid, std::int64_t number) {
    if (number < 0 || number / grid.threads.count() >= grid.blocks.count())
        throw Error("The launch has no thread number {}.", number);
    return grid.threadNumbered(number);
}

Element elementAtByte(const Launch& launch, int argument, std::size_t offset) {
    const Layout& layout = layoutOf(launch, argument);
    const std::size_t pixel = offset / layout.format.bytes();
    const auto x = static_cast<int>(pixel % layout.pitch);
    const auto y = static_cast<int>(pixel / layout.pitch);
    const auto channel = static_cast<int>(offset % layout.format.bytes() / sizeOf(layout.format.scalar));
    return {argument, x < layout.width ? scalarIndex(layout, x, y, channel) : -1, x, y, channel};
}

std::size_t byteOfElement(const Launch& launch, int argument, std::int64_t index) {
    const Layout& layout = layoutOf(launch, argument);
    const std::int64_t row = scalarIndex(layout, 0, 1);
    if (index < 0 || index >= row * layout.height) {
        throw Error("'{}' has {} elements, so there is no element {}.", launch.arguments[argument].name,
                    withCommas(row * layout.height), index);
    }
    return index / row * layout.pitchBytes() + index % row * sizeOf(layout.format.scalar);
}

}  // namespace warploupe
