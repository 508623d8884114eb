// The Lab and Go menus.

#include <algorithm>

#include "session/actions/action_table.hpp"

namespace warploupe::session::table {
namespace {

bool canCompare(const Workspace& workspace) {
    return workspace.scene && workspace.lab().comparison(workspace.settings).isOffered;
}

bool hasAddressMode(const Workspace& workspace) {
    Settings settings = workspace.settings;
    return !settings.lab->addressModes(settings).empty();
}

void nextAddressMode(Settings& settings) {
    const std::span<AddressMode> axes = settings.lab->addressModes(settings);
    cycle(axes[0], addressModeNames.size());
    std::ranges::fill(axes.subspan(1), axes[0]);
}

}  // namespace

void addLabs(Table& table) {
    for (int number = 0; const Lab* lab : allLabs()) {
        table.push_back({"Lab",
                         lab->title,
                         {fmt::format("Ctrl+{}", ++number)},
                         lab->help,
                         onSettings([lab](Settings& settings) { settings.lab = lab; }),
                         {},
                         [lab](const Workspace& workspace) { return workspace.settings.lab == lab; }});
    }
    table.push_back({"Lab",
                     "Next address mode",
                     {"A"},
                     "Go round clamp, wrap, mirror and border.",
                     onSettings(nextAddressMode),
                     hasAddressMode});
    table.push_back({"Lab",
                     "Next comparison",
                     {"D"},
                     "Go round side by side, difference, wipe and off.",
                     onSettings([](Settings& settings) { cycle(settings.comparison, comparisonNames.size()); }),
                     canCompare});
    table.push_back({"Lab",
                     "Pin result",
                     {"K"},
                     "Keep this result as the reference, then change a setting to see what it does.",
                     always(PinResult{}),
                     canCompare});
}

void addGo(Table& table) {
    const auto by = [](int steps) {
        return [steps](const Workspace& workspace) { return Seek{workspace.place().position + steps}; };
    };
    const auto notFirst = [](const Workspace& workspace) { return workspace.place().position > 0; };
    const auto notLast = [](const Workspace& workspace) { return workspace.place().position < workspace.place().last; };
    table.push_back({"Go",
                     "Play",
                     {"Space"},
                     "Play or pause.",
                     [](const Workspace& workspace) { return Play{!workspace.playing}; },
                     [](const Workspace& workspace) { return workspace.place().last > 0; },
                     [](const Workspace& workspace) { return workspace.playing; }});
    table.push_back(
        {"Go", "Step forward", {"RightArrow", "PageDown"}, "Run the next launch.", by(1), notLast, {}, true});
    table.push_back({"Go", "Step back", {"LeftArrow", "PageUp"}, "Go back one launch.", by(-1), notFirst, {}, true});
    table.push_back({"Go", "First", {"Home"}, "Go back to the original image.", always(Seek{0}), notFirst});
    table.push_back({"Go", "Last", {"End"}, "Go to the end of the timeline.", always(Seek{maxIterations}), notLast});
    table.push_back({"Go",
                     "Cancel",
                     {"Escape"},
                     "Stop the work in progress, and stay with what is on screen.",
                     always(CancelWork{}),
                     [](const Workspace& workspace) { return workspace.activity.has_value(); }});
    table.push_back(
        {"Go",
         "Clear selection",
         {"Escape"},
         "Let go of the selected pixel.",
         always(Select{}),
         [](const Workspace& workspace) { return workspace.selection || workspace.investigation.hasThread(); }});
}

}  // namespace warploupe::session::table
