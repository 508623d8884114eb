#include "analysis/maps/readers.hpp"

#include "analysis/replay/fetches.hpp"
#include "analysis/replay/rerun.hpp"
#include "base/error.hpp"

namespace warploupe {
namespace {

struct ReaderFinder final : sim::Observer {
    ReaderFinder(const SourceMap& map, sim::Address buffer, std::size_t pixelStart, std::size_t pixelBytes)
        : Observer({.reads = true}), source(map), region(buffer), start(pixelStart), end(pixelStart + pixelBytes) {}

    void note(const sim::Context& context, int lane) {
        const std::int64_t number = context.block->threadNumber(context.warp->index, lane);
        const std::scoped_lock lock(mutex);
        Reader& reader = found[number];
        if (reader.reads++ == 0)
            reader = {number, context.block->threadAt(context.warp->index, lane), source.ownLine(*context.warp, lane),
                      1};
        if (found.size() <= Readers::maxListed) return;
        found.erase(std::prev(found.end()));
        isCut = true;
    }
    void onAccess(const sim::Context& context, const sim::Access& access) override {
        sim::forEachLane(access.region.start == region ? access.lanes : 0, [&](int lane) {
            if (access.offsets[lane] < end && access.offsets[lane] + access.bytes > start) note(context, lane);
        });
    }
    void onFetch(const sim::Context& context, const sim::Fetch& fetch) override {
        sim::forEachLane(fetch.texture.texels.start == region ? fetch.lanes : 0, [&](int lane) {
            bool touches = false;
            forEachTexel(fetch, lane, [&](std::size_t byte) { touches = touches || byte == start; });
            if (touches) note(context, lane);
        });
    }

    const SourceMap& source;
    sim::Address region;
    std::size_t start;
    std::size_t end;
    std::mutex mutex;
    std::map<std::int64_t, Reader> found;
    bool isCut = false;
};

}  // namespace

Readers readersOf(Device& device, const Step& step, int argument, int x, int y, const Supervision& supervision) {
    const Layout& layout = layoutOf(step.launch, argument);
    if (!layout.bounds().contains(x, y))
        throw Error("({}, {}) is outside '{}'.", x, y, step.launch.arguments[argument].name);
    Rerun rerun(device, step.launch, Build::Optimised);
    ReaderFinder finder(rerun.source, rerun.regions[argument].start, layout.offsetOf(x, y), layout.format.bytes());
    rerun.runAll(finder, supervision);

    Readers readers{.isCut = finder.isCut};
    std::size_t listed = 0;
    for (int output = 0; output < std::ssize(step.writers) && !finder.found.empty(); ++output) {
        if (!step.writers[output]) continue;
        const std::vector<std::int32_t> writers = readWriters(device, step, output);
        for (std::int64_t index = 0; index < std::ssize(writers); ++index) {
            if (writers[index] < finder.found.begin()->first) continue;
            const auto reader = finder.found.find(writers[index]);
            if (reader == finder.found.end()) continue;
            const Element element = elementAtByte(step.launch, output, byteOfElement(step.launch, output, index));
            std::vector<Element>& wrote = reader->second.wrote;
            if (!wrote.empty() && wrote.back().argument == output && wrote.back().x == element.x &&
                wrote.back().y == element.y)
                continue;
            if (++listed <= Readers::maxListed) wrote.push_back(element);
        }
    }
    readers.isCut = readers.isCut || listed > Readers::maxListed;
    for (auto& [number, reader] : finder.found) readers.threads.push_back(std::move(reader));
    return readers;
}

}  // namespace warploupe
