#include "labs/smoothing/smoothing_scenes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "labs/comparison.hpp"

namespace warploupe {
namespace {

constexpr int thumbnailSide = 128;
constexpr double secondsBetweenGlimpses = 0.15;
constexpr int inArgument = 0;
constexpr int outArgument = 1;

std::size_t checkpointBudget(const DeviceInfo& device) {
    return std::min<std::size_t>(device.memoryBytes / 8, device.isCard ? 4'000'000'000 : 500'000'000);
}

int iterationOf(const Settings& settings) { return settings.of<SmoothingLabSettings>().iteration; }

std::string iterationCaption(int iteration) {
    return iteration == 0 ? "the original" : "iteration " + withCommas(iteration);
}

// Puts the middle buffer between the pane that is read and the one that is written.
void showMiddle(Scene& scene, const StepPtr& rows) {
    Tile tile = scene.panes[0].tiles[0];
    tile.id = "middle";
    tile.image.buffer = rows->results[outArgument];
    tile.creditTo(rows);
    Pane middle = Pane::showing("middle", "rows smoothed", tile);
    middle.extent = scene.panes[0].extent;
    scene.panes.insert(scene.panes.begin() + 1, middle);
    scene.explanation = "Two launches: the first smooths along the rows, and the second down the columns.";
}

}  // namespace

void SmoothingScenes::prepare(const Settings& settings) {
    const std::shared_ptr<const Image>& source = settings.source.working();
    const SmoothingSettings& wanted = settings.of<SmoothingLabSettings>().smoothing;
    if (timeline_ && source == source_ && wanted == settings_) return;
    IterationRule rule = scrubbingRule(wanted, device_.info(), source->shape);
    timeline_.reset();
    lastStep_ = {};
    survey_ = {};
    if (!original_ || source != source_ || wanted.scalar() != settings_.scalar()) {
        original_ = {};
        original_ = upload(device_, *source, wanted.scalar());
    }
    source_ = source;
    settings_ = wanted;
    timeline_ =
        std::make_unique<Timeline>(device_, std::move(rule), original_.buffer, checkpointBudget(device_.info()));
    survey_.thumbnails[0] = thumbnailOf(device_, original_, thumbnailSide);
}

Scene SmoothingScenes::sceneOf(const Settings& settings, const BufferPtr& before, const BufferPtr& after) const {
    const int iteration = iterationOf(settings);
    const Shape& shape = original_.shape;
    const float offset = std::max(std::abs(settings_.offset[0]), std::abs(settings_.offset[1]));
    const int apron =
        std::max({settings_.radius + static_cast<int>(std::ceil(offset)), 3, std::max(shape.width, shape.height) / 9});

    Pane reads = Pane::showing("reads", iterationCaption(std::max(0, iteration - 1)),
                               {.id = "in", .image = imageIn(before), .apron = settings_.address, .apronWidth = apron});
    Pane writes{.title = "writes", .message = "Nothing yet. Step forward to run the kernel once."};
    if (after) writes = Pane::showing("writes", iterationCaption(iteration), {.id = "out", .image = imageIn(after)});
    const bool readsA = iteration % 2 == 1 || iteration == 0 || settings_.inPlace;
    reads.badge = readsA ? 'A' : 'B';
    writes.badge = readsA && !settings_.inPlace ? 'B' : 'A';
    reads.extent = writes.extent = {-1.0 * apron, -1.0 * apron, shape.width + 2.0 * apron, shape.height + 2.0 * apron};

    Scene scene{.settings = settings,
                .panes = {reads, writes},
                .flows = true,
                .resultId = after ? "out" : "in",
                .labReport = SmoothingReport{survey_}};
    if (iteration > 1) scene.origins[before] = {iteration - 1, "out"};
    return scene;
}

// A slow seek shows the iterations that it passes.
StepPtr SmoothingScenes::seek(const Settings& settings, const Reporter& reporter) {
    const int target = iterationOf(settings);
    const int start = timeline_->nearestBefore(target - 1);
    const std::string activity = "Smoothing to iteration " + withCommas(target);
    BufferPtr lastGlimpse = timeline_->stateAt(start, {});
    Stopwatch sinceGlimpse;
    const auto glimpse = [&](int iteration, const BufferPtr& state) {
        Settings reached = settings;
        reached.of<SmoothingLabSettings>().iteration = iteration;
        Scene scene = sceneOf(reached, lastGlimpse, iteration > 0 ? state : nullptr);
        scene.finished = false;
        if (iteration > 0) scene.panes[0].caption = "on the way";
        scene.panes[1].message = "The first iteration is running.";
        if (reporter.onTheWay) reporter.onTheWay(std::move(scene));
        lastGlimpse = state;
        sinceGlimpse.restart();
    };
    int reached = start;
    bool glimpsed = false;
    const auto report = [&](double share) {
        if (reporter.progress) reporter.progress(activity, (reached - start + share) / (target - start));
    };
    const Supervision supervision{reporter.stop, [&](double share) {
                                      report(share);
                                      // Even the first launch is slow, so show where it starts from.
                                      if (reached == start && sinceGlimpse.seconds() > 2 * secondsBetweenGlimpses &&
                                          !std::exchange(glimpsed, true)) {
                                          glimpse(start, BufferPtr(lastGlimpse));
                                      }
                                  }};
    const BufferPtr before = timeline_->stateAt(target - 1, supervision, [&](int iteration, const Buffer& current) {
        reached = iteration;
        report(0);
        if (sinceGlimpse.seconds() > secondsBetweenGlimpses) glimpse(iteration, device_.clone(current));
    });
    reached = target - 1;
    return timeline_->stepTo(target, supervision);
}

void SmoothingScenes::note(int iteration, const BufferPtr& before, const BufferPtr& after) {
    if (survey_.changes.contains(iteration)) return;
    survey_.changes[iteration] = distanceBetween(device_, imageIn(after), imageIn(before));
    if (std::ranges::count(filmstripIterations, iteration) > 0) {
        survey_.thumbnails[iteration] = thumbnailOf(device_, imageIn(after), thumbnailSide);
    }
}

Scene SmoothingScenes::build(const Settings& settings, const Products&, const Reporter& reporter) {
    prepare(settings);
    const int iteration = iterationOf(settings);
    if (iteration == 0) return sceneOf(settings, original_.buffer, nullptr);
    if (lastStep_.first != iteration) lastStep_ = {iteration, seek(settings, reporter)};
    const StepPtr& step = lastStep_.second;
    const BufferPtr& before = (step->firstPass ? step->firstPass : step)->launch.arguments[inArgument].buffer;
    note(iteration, before, step->results[outArgument]);
    Scene scene = sceneOf(settings, before, step->results[outArgument]);
    scene.panes[1].tiles[0].creditTo(step);
    if (step->firstPass && settings.comparison == Comparison::Off) showMiddle(scene, step->firstPass);
    compare(scene, imageIn(before), reporter);
    return scene;
}

void SmoothingScenes::compare(Scene& scene, const DeviceImage& before, const Reporter& reporter) {
    const Settings& settings = scene.settings;
    if (settings.comparison == Comparison::Off) return;
    if (settings.reference == Reference::Original) return compareWith(device_, scene, original_, "the original");
    if (settings.reference == Reference::Previous)
        return compareWith(device_, scene, before, iterationCaption(iterationOf(settings) - 1));
    if (settings.reference == Reference::Pinned)
        return compareWith(device_, scene, settings.pin.image, settings.pin.label);
    SmoothingSettings other = settings_;
    other.kernel = kernelOf(settings.reference);
    other.inPlace = false;
    if (const std::optional<std::string> why = whyUnsupported(other, before.shape.channels))
        return compareWith(device_, scene, {}, *why);
    compareWith(
        device_, scene, smoothCopy(device_, before, other, 1, reporter.supervise("Running the other kernel", 0, 1)),
        fmt::format("{}{}", nameOf(referenceNames, settings.reference), settings_.inPlace ? ", two buffers" : ""));
}

void SmoothingScenes::refine(const Scene& built, std::string_view openTab, const Reporter& reporter) {
    Scene scene = built;
    std::optional<Ladder> ladder = built.report<SmoothingReport>()->ladder;
    const auto publish = [&] {
        scene.labReport = SmoothingReport{survey_, ladder};
        reporter.onTheWay(scene);
    };
    prepare(scene.settings);
    const int current = iterationOf(scene.settings);
    if (openTab == "Kernels" && !ladder) {
        const DeviceImage input = imageIn(timeline_->stateAt(std::max(0, current - 1), {reporter.stop}));
        ladder = compareKernels(device_, input, settings_, {reporter.stop});
        publish();
    }
    // The filmstrip looks ahead only while that is quick, so that an idle window is soon really idle.
    constexpr double secondsAhead = 0.5;
    const double mostAhead = original_.shape.pixels() > 4'000'000 && !device_.info().isCard ? 0 : secondsAhead;
    if (built.report<SmoothingReport>()->survey.thumbnails.size() < survey_.thumbnails.size()) publish();
    const Stopwatch spent;
    for (const int iteration : filmstripIterations) {
        if (survey_.thumbnails.contains(iteration)) continue;
        if (iteration > current && spent.seconds() > mostAhead) break;
        const Supervision supervision{reporter.stop};
        const BufferPtr before = timeline_->stateAt(iteration - 1, supervision);
        note(iteration, before, timeline_->stateAt(iteration, supervision));
        publish();
    }
}

}  // namespace warploupe
