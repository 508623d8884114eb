#include <catch2/catch_test_macros.hpp>

#include "ui/widgets/action_controls.hpp"

namespace warploupe::ui {

TEST_CASE("Every action's keys are ones that Dear ImGui knows") {
    for (const Action& action : allActions()) {
        for (const std::string& key : action.keys) {
            CAPTURE(key);
            CHECK((chordNamed(key) & ~ImGuiMod_Mask_) != ImGuiKey_None);
        }
    }
    CHECK(chordNamed("Ctrl+Shift+S") == (ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_S));
    CHECK(keyText(actionNamed("Step forward"), true) == "Right, Page Down");
}

}  // namespace warploupe::ui
