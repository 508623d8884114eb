#pragma once

// All that the session and the window know of a lab. Each folder here implements it once, in its lab.cpp, and has a
// line in all_labs.cpp.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "labs/property.hpp"
#include "labs/scene.hpp"

namespace warploupe {

// Makes one lab's scenes, on a worker thread. It may keep whatever makes the next, similar request quick.
class SceneBuilder {
public:
    virtual ~SceneBuilder() = default;

    virtual Scene build(const Settings& settings, const Products& products, const Reporter& reporter) = 0;
    // Adds what can wait until the picture is up, and publishes each better scene through the reporter.
    // `openTab` is the lab's own tab that is open, if any.
    virtual void refine(const Scene& /*scene*/, std::string_view /*openTab*/, const Reporter& /*reporter*/) {}
};

enum class Runs { BuiltInKernels, UsersKernels, UsersProgram };

struct LabInfo {
    const char* name;  // In workspaces, in lessons and after --lab.
    const char* title;
    const char* help;
    Runs runs = Runs::BuiltInKernels;
    bool takesSignals = false;  // Opening a 1-D array goes to this lab.
    const char* refining = "";  // The activity shown during refine(), if the user waits for it.
};

// Where a lab stands on its timeline.
struct TimelinePlace {
    int position = 0;
    int last = 0;           // 0 if the lab has no timeline.
    const char* unit = "";  // "Iteration", "Level".
    int firstNumber = 0;    // What position 0 is called on screen.
    bool iterates = false;  // Positions are many iterations of one launch, so they play quickly.
};

// How a lab's result can be compared with a reference.
struct ComparisonOffer {
    bool isOffered = false;
    std::size_t references = 3;  // How many of `Reference` it has, from the first.
    std::string resultCaption;
    std::string pinLabel;  // What the result is called once it is pinned.
};

// What a change of the settings means for the view.
struct Consequences {
    bool otherPictures = false;        // The zoom and the selection no longer apply.
    bool otherTimeline = false;        // Playing stops.
    bool otherFindings = false;        // The chosen finding no longer applies.
    std::optional<bool> entersLaunch;  // True on going into a launch, false on coming out.
};

// A lab has no state. Its own settings are a struct that it finds with Settings::of.
class Lab : public LabInfo {
public:
    explicit Lab(const LabInfo& info) : LabInfo(info) {}
    virtual ~Lab() = default;

    virtual std::unique_ptr<SceneBuilder> makeBuilder(Device& device) const = 0;
    // Its own settings under the names that workspaces and lessons use.
    virtual Properties properties(Settings& settings, const Products& products) const = 0;

    // A lab overrides only those of the rest that it needs.

    virtual TimelinePlace place(const Settings& /*settings*/, const Products& /*products*/) const { return {}; }
    // Goes to the nearest position that there is.
    void seek(Settings& settings, const Products& products, int position) const;

    // Throws if stored settings that are each in range contradict one another.
    virtual void requireConsistent(const Settings& /*settings*/) const {}
    // Changes settings that cannot run to the nearest that can. Returns a sentence if the user should be told.
    virtual std::optional<std::string> makeRunnable(Settings& /*settings*/, const Products& /*products*/) const {
        return std::nullopt;
    }
    // Called when the user changes something. It updates the settings that depend on the changed ones.
    virtual Consequences followChange(const Settings& /*before*/, Settings& /*next*/) const { return {}; }
    // Called when the user selects a pixel, or none.
    virtual void followSelection(Settings& /*settings*/, const std::optional<Selection>& /*pixel*/) const {}

    virtual ComparisonOffer comparison(const Settings& /*settings*/) const { return {}; }
    // Whether the drawer has a tab of this name, beside those that every lab has.
    virtual bool hasTab(const Settings& /*settings*/, std::string_view /*name*/) const { return false; }
    // The settings that "Next address mode" changes.
    virtual std::span<AddressMode> addressModes(Settings& /*settings*/) const { return {}; }

    // A copy of a built-in kernel names its lab and a variant, and gets its arguments from that launch.
    virtual std::string variantName(const Settings& /*settings*/) const { return "kernel"; }
    virtual std::vector<Settings> variants(const Settings& settings) const { return {settings}; }

    bool runsUsersCode() const { return runs != Runs::BuiltInKernels; }

private:
    virtual void setPosition(Settings& /*settings*/, const Products& /*products*/, int /*position*/) const {}
};

// In the order of the window's tabs.
std::span<const Lab* const> allLabs();
std::span<const char* const> labNames();
const Lab& labThatRuns(Runs what);

}  // namespace warploupe
