#include "labs/wavelets/wavelet_scenes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "labs/comparison.hpp"
#include "labs/wavelets/basis.hpp"
#include "labs/wavelets/matrix_view.hpp"
#include "labs/wavelets/mosaic.hpp"

namespace warploupe {
namespace {

// A signal's subbands are plotted one above the other, rather than drawn as pictures one pixel high.
void plotInstead(Device& device, Pane& pane) {
    for (const Tile& tile : pane.tiles) pane.plots.push_back(plotOfRow(device, tile.image, 0, tile.label));
}

std::string describePass(int stage, int levels, bool isSignal) {
    const int perLevel = isSignal ? 1 : 2;
    const bool forward = stage <= levels * perLevel;
    const int pass = forward ? stage : 2 * levels * perLevel + 1 - stage;
    const bool rows = (pass - 1) % perLevel == 0;
    const int level = (pass - 1) / perLevel + 1;
    if (stage == 0) return "The input. Step forward to filter it.";
    if (isSignal && forward)
        return fmt::format("Level {}: filter with the low-pass and the high-pass, and keep every second result.",
                           level);
    if (isSignal)
        return fmt::format("Undo level {}: put zeros between the coefficients, filter both bands, and add them.",
                           level);
    if (forward && rows) {
        return fmt::format(
            "Level {}, rows: filter each row of {} with the low-pass (L) and the high-pass (H), and keep every second "
            "result.",
            level, level == 1 ? "the image" : "the last approximation");
    }
    if (forward)
        return fmt::format(
            "Level {}, columns: do the same down the columns. L splits into a and h, and H into v and d.", level);
    if (!rows)
        return fmt::format(
            "Undo level {}, columns: put zeros between the rows, filter, and add. a and h give L; v and d give H.",
            level);
    return fmt::format("Undo level {}, rows: do the same along the rows, and L and H give {}.", level,
                       level == 1 ? "the image" : "the finer approximation");
}

}  // namespace

std::vector<StepPtr> WaveletScenes::runAll(const std::vector<LevelPlan>& plan, const char* activity,
                                           const Reporter& reporter) {
    const std::vector<Launch> launches = launchesOf(plan);
    const auto blocksOf = [](const Launch& launch) { return static_cast<double>(launch.grid.blocks.count()); };
    double total = 0;
    for (const Launch& launch : launches) total += blocksOf(launch);
    std::vector<StepPtr> steps;
    for (double done = 0; const Launch& launch : launches) {
        steps.push_back(
            runStep(device_, launch, reporter.supervise(activity, done / blocksOf(launch), total / blocksOf(launch))));
        done += blocksOf(launch);
    }
    return steps;
}

void WaveletScenes::analyse(const Settings& settings, const Reporter& reporter) {
    const WaveletSettings& own = settings.of<WaveletSettings>();
    const Input input{settings.source.working(), own.noise, own.noise > 0 ? own.seed : 0};
    const WaveletKernel kernel = own.view == WaveletView::Steps ? WaveletKernel::Textbook : WaveletKernel::Tuned;
    if (input == input_ && kernel == kernel_ && own.transform == forward_.pyramid.transform) return;
    kernel_.reset();
    forward_ = {};
    forwardSteps_.clear();
    synthesis_ = {};
    summaries_.clear();
    if (input != input_) {
        if (std::exchange(input_, {}).source != input.source) clean_ = upload(device_, *input.source);
        noisy_ = input.noise > 0
                     ? upload(device_, withNoise(*input.source, input.noise, static_cast<unsigned>(input.seed)))
                     : clean_;
        noisyError_.reset();
        if (input.noise > 0) noisyError_ = distanceBetween(device_, noisy_, clean_);
        input_ = input;
    }
    forward_ = planForward(device_, noisy_, own.transform, kernel, Approximations::All);
    forwardSteps_ = runAll(forward_.levels, "Transforming", reporter);
    kernel_ = kernel;
}

Pyramid WaveletScenes::firstLevels(int levels) const {
    Pyramid pyramid = forward_.pyramid;
    pyramid.transform.levels = levels;
    std::erase_if(pyramid.bands, [&](const auto& entry) { return entry.first.level > levels; });
    pyramid.bands[{}] = levels == 0 ? noisy_ : forward_.levels[levels - 1].a;
    return pyramid;
}

const WaveletScenes::Synthesis& WaveletScenes::synthesise(int levels, const CoefficientEdits& edits,
                                                          const Reporter& reporter) {
    if (synthesis_.levels == levels && synthesis_.edits == edits) return synthesis_;
    synthesis_ = {};
    const Pyramid unedited = firstLevels(levels);
    Synthesis next{levels, edits, edited(device_, unedited, edits)};
    next.plan = planInverse(device_, next.pyramid, kernel_.value_or(WaveletKernel::Tuned), Approximations::All);
    next.steps = runAll(next.plan, "Reconstructing", reporter);
    next.result = levels == 0 ? next.pyramid.bands.at({}) : next.plan.back().whole;

    WaveletReport& report = next.report;
    double count = 0;
    for (const BandName name : next.pyramid.names()) {
        const DeviceImage& band = next.pyramid.bands.at(name);
        const Summary& summary = next.summaries[band.buffer] =
            band == unedited.bands.at(name) ? forwardSummary(band) : summarise(device_, band);
        const auto samples = static_cast<double>(band.shape.samples());
        report.bands.push_back({name, summary.sumOfSquares, static_cast<double>(summary.nonZero) / samples});
        report.nonZero += static_cast<double>(summary.nonZero);
        count += samples;
    }
    report.nonZero /= count;
    next.error = differenceTile(device_, next.result, clean_, "error");
    report.error = distanceOf(next.error.summary);
    report.noisyError = noisyError_;
    return synthesis_ = std::move(next);
}

const Summary& WaveletScenes::forwardSummary(const DeviceImage& image) {
    Summary& summary = summaries_[image.buffer];
    if (summary.empty()) summary = summarise(device_, image);
    return summary;
}

// Each pass of the low-pass filter brightens by the square root of two. A detail's scale comes from `scaleOf`, the
// band before any edit, so that edits show.
Tile WaveletScenes::tileOf(const std::string& id, const DeviceImage& image, int passes, bool isDetail,
                           const DeviceImage& scaleOf) {
    Tile tile{.id = id,
              .label = id,
              .image = image,
              .range = {0, std::exp2(static_cast<float>(passes) / 2)},
              .isSigned = isDetail};
    if (isDetail) {
        const float contrast = std::fmax(1e-3f, contrastOf(forwardSummary(scaleOf)));
        tile.range = {-contrast, contrast};
    }
    if (synthesis_.summaries.contains(image.buffer)) tile.summary = synthesis_.summaries.at(image.buffer);
    for (const StepPtr& step : forwardSteps_) tile.creditTo(step);
    for (const StepPtr& step : synthesis_.steps) tile.creditTo(step);
    return tile;
}

Pane WaveletScenes::mosaicOf(std::vector<Tile> innermost, const Pyramid& pyramid, int levels, const std::string& title,
                             const std::string& caption) {
    const auto detail = [&](char kind, int level) {
        const BandName name{kind, level};
        Tile tile = tileOf(name.text(), pyramid.bands.at(name), 0, true, forward_.pyramid.bands.at(name));
        tile.editNote = "Thrust has edited this subband since a kernel wrote it.";
        return tile;
    };
    if (pyramid.shape.rank == 1) {
        Pane pane{.title = title, .caption = caption, .tiles = std::move(innermost)};
        for (int level = levels; level >= 1; --level) pane.tiles.push_back(detail('d', level));
        plotInstead(device_, pane);
        return pane;
    }
    Mosaic mosaic(std::move(innermost), std::max(pyramid.shape.width, pyramid.shape.height) / 100.0);
    for (int level = levels; level >= 1; --level)
        mosaic.surround(detail('h', level), detail('v', level), detail('d', level));
    return mosaic.pane(title, caption);
}

void WaveletScenes::showSubbands(Scene& scene, const Reporter& reporter) {
    const Settings& settings = scene.settings;
    const WaveletSettings& own = settings.of<WaveletSettings>();
    const int levels = waveletLab().place(settings, {}).position;
    const CoefficientEdits& edits = own.edits;
    const bool wantsPrevious = settings.comparison != Comparison::Off && settings.reference == Reference::Previous;
    const DeviceImage previous =
        wantsPrevious ? synthesise(std::max(0, levels - 1), edits, reporter).result : DeviceImage{};
    const Synthesis& synthesis = synthesise(levels, edits, reporter);
    const bool isSignal = clean_.shape.rank == 1;

    const Tile approximation =
        tileOf(fmt::format("a{}", levels), synthesis.pyramid.bands.at({}), levels * (isSignal ? 1 : 2), false);
    const std::string caption =
        fmt::format("{}, {} level{}", own.transform.wavelet->name, levels, levels == 1 ? "" : "s");
    Tile result = tileOf("out", synthesis.result, 0, false);
    result.label.clear();
    const Distance& error = synthesis.report.error;
    scene.panes = {
        mosaicOf({approximation}, synthesis.pyramid, levels, "Subbands", caption),
        Pane::showing("Reconstruction", error.maximum < 1e-4 ? "" : fmt::format("{:.1f} dB", error.psnr()), result),
        Pane::showing("Error", error.maximum < 1e-4 ? "rounding only" : "", synthesis.error)};
    scene.resultId = "out";
    scene.labReport = synthesis.report;
    for (int level = 1; level < levels; ++level)
        scene.origins[forward_.levels[level - 1].a.buffer] = {level, fmt::format("a{}", level)};

    if (isSignal) {
        plotInstead(device_, scene.panes[1]);
        plotInstead(device_, scene.panes[2]);
    } else if (const auto& chosen = own.coefficient; chosen && levels > 0) {
        if (std::optional<Basis> basis = basisOf(device_, synthesis.pyramid, *chosen)) {
            for (const Box& box : basis->support) scene.panes[1].outlines.push_back({box, "support"});
            scene.panes[2] = std::move(basis->pane);
        }
    }
    if (wantsPrevious) return compareWith(device_, scene, previous, "one level fewer");
    if (settings.reference == Reference::Pinned)
        return compareWith(device_, scene, settings.pin.image, settings.pin.label);
    compareWith(device_, scene, clean_, "the original");
}

// Stages count passes: up to the last level, then down again through the same pictures.
Pane WaveletScenes::stageOf(int stage, const std::string& title) {
    const int levels = forward_.pyramid.transform.levels;
    const int perLevel = clean_.shape.rank == 1 ? 1 : 2;
    const bool forward = stage <= levels * perLevel;
    const int passes = forward ? stage : 2 * levels * perLevel - stage;
    const int done = passes / perLevel;
    const auto planOf = [&](int level) -> const LevelPlan& {
        return forward ? forward_.levels[level - 1] : synthesis_.plan[levels - level];
    };
    std::vector<Tile> innermost;
    if (passes % perLevel != 0) {
        const LevelPlan& plan = planOf(done + 1);
        innermost = {tileOf("L", plan.low, passes, false),
                     tileOf("H", plan.high, passes, true, forward_.levels[done].high)};
    } else {
        const DeviceImage& image = done < levels ? planOf(done + 1).whole : planOf(levels).a;
        innermost = {tileOf(done == 0 ? "image" : fmt::format("a{}", done), image, passes, false)};
    }
    return mosaicOf(std::move(innermost), forward ? forward_.pyramid : synthesis_.pyramid, done, title, "");
}

void WaveletScenes::showSteps(Scene& scene) {
    const int stage = waveletLab().place(scene.settings, {}).position;
    Pane before = stageOf(std::max(0, stage - 1), "Before");
    Pane after = stage > 0 ? stageOf(stage, "After")
                           : Pane{.title = "After", .message = "Nothing yet. Step forward to filter the rows."};
    for (Tile& tile : before.tiles) {
        if (tile.step) scene.origins[tile.image.buffer] = {stage - 1, tile.id};
        tile.id = "before " + tile.id;
        tile.step = nullptr;
    }
    before.extent = after.extent = {0, 0, std::max(before.extent.width, after.extent.width),
                                    std::max(before.extent.height, after.extent.height)};
    scene.resultId = (stage > 0 ? after : before).tiles[0].id;
    scene.panes = {std::move(before), std::move(after)};
    scene.flows = true;
    scene.labReport = synthesis_.report;
    scene.explanation = describePass(stage, forward_.pyramid.transform.levels, clean_.shape.rank == 1);
}

Scene WaveletScenes::build(const Settings& settings, const Products&, const Reporter& reporter) {
    const WaveletSettings& own = settings.of<WaveletSettings>();
    if (own.view == WaveletView::Matrix) return buildMatrixScene(device_, settings);
    analyse(settings, reporter);
    Scene scene{.settings = settings};
    if (own.view == WaveletView::Subbands) {
        showSubbands(scene, reporter);
    } else {
        synthesise(own.transform.levels, own.edits, reporter);
        showSteps(scene);
    }
    return scene;
}

}  // namespace warploupe
