// Opening and saving, with no need of a desktop portal.

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "base/platform.hpp"
#include "base/text.hpp"
#include "image/image_file.hpp"
#include "ui/panels/panels.hpp"
#include "ui/widgets.hpp"

namespace warploupe::ui {
namespace {

namespace fs = std::filesystem;

class Browser {
public:
    Browser(Dialog dialog, const std::string& folder, std::string suggestion)
        : dialog_(dialog), name_(std::move(suggestion)) {
        enter(folder);
    }

    // Returns false once it is done.
    bool draw(Commands& commands) {
        drawPlaces();
        drawEntries();
        const bool accepted = drawNameBox() || std::exchange(doubleClicked_, false);
        const bool cancelled =
            button("Cancel", "Close this without doing anything.") || ImGui::IsKeyPressed(ImGuiKey_Escape);
        text(problem_, theme().caution);
        return !cancelled && !(accepted && accept(commands));
    }

private:
    struct Entry {
        bool isFile;
        std::string sortKey;
        std::string name;
        auto operator<=>(const Entry&) const = default;
    };

    void enter(const fs::path& folder) {
        std::error_code error;
        folder_ = fs::weakly_canonical(fs::absolute(folder, error), error);
        entries_.clear();
        for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
             entry.increment(error)) {
            std::error_code ignored;
            const std::string name = entry->path().filename();
            const bool isFile = !entry->is_directory(ignored);
            const bool suits = std::ranges::count(imageExtensions, extensionOf(name)) > 0 ||
                               (dialog_ == Dialog::Open && isCodeFile(name));
            if (showAll_ || (name[0] != '.' && (!isFile || suits))) entries_.push_back({isFile, lowerCase(name), name});
        }
        std::ranges::sort(entries_);
        problem_ = error ? "Cannot list this folder: " + error.message() : "";
    }

    void drawPlaces() {
        if (button("Up", "Go to the folder above.")) enter(folder_.parent_path());
        ImGui::SameLine();
        if (button("Home", "Go to your home folder.")) enter(homeFolder());
        ImGui::SameLine();
        if (checkbox("All files", showAll_, "Also list hidden files, and those whose names do not suit."))
            enter(fs::path(folder_));
        ImGui::SameLine(0, em());
        dimText(folder_.string());
    }

    void drawEntries() {
        ImGui::PushStyleColor(ImGuiCol_ChildBg, theme().canvas);
        ImGui::BeginChild("entries", {0, -ImGui::GetFrameHeightWithSpacing() - ImGui::GetTextLineHeightWithSpacing()},
                          ImGuiChildFlags_AlwaysUseWindowPadding);
        ImGui::PopStyleColor();
        std::optional<fs::path> next;
        ImGuiListClipper clipper;
        for (clipper.Begin(static_cast<int>(entries_.size())); clipper.Step();) {
            for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
                const Entry& entry = entries_[i];
                const ImVec2 corner = ImGui::GetCursorScreenPos();
                ImGui::PushID(i);  // The name is drawn apart, since a label would end at "##".
                if (ImGui::Selectable("", entry.name == name_,
                                      ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_NoAutoClosePopups)) {
                    if (entry.isFile) name_ = entry.name;
                    if (!entry.isFile) next = folder_ / entry.name;
                    doubleClicked_ = entry.isFile && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
                }
                ImGui::PopID();
                landmarks::item("Files/" + entry.name);
                drawText(corner, entry.isFile ? theme().text : theme().accent,
                         entry.isFile ? entry.name : entry.name + "/");
            }
        }
        if (entries_.empty()) dimText("There is nothing to open here.");
        ImGui::EndChild();
        if (next) enter(*next);
    }

    bool drawNameBox() {
        if (std::exchange(wantsFocus_, false)) ImGui::SetKeyboardFocusHere();
        ImGui::SetNextItemWidth(-em(9));
        const bool entered =
            ImGui::InputTextWithHint("##name", "a name or a whole path", &name_,
                                     ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
        tooltip(dialog_ == Dialog::SaveBuffer ? "End it in .png for 8 bits, or in .tif or .npy for the exact floats."
                                              : "Type or paste a path, and press Enter.");
        ImGui::SameLine();
        const char* verb = opens() ? "Open" : chosenPath() == warnedAbout_ ? "Replace" : "Save";
        const bool pressed = button(verb, "Use this file.", true, em(4.4f));
        ImGui::SameLine();
        return entered || pressed;
    }

    bool opens() const { return dialog_ == Dialog::Open || dialog_ == Dialog::Reference; }

    fs::path chosenPath() const {
        return name_.starts_with("~/") ? fs::path(homeFolder() + name_.substr(1)) : folder_ / name_;
    }

    bool accept(Commands& commands) {
        wantsFocus_ = true;
        std::error_code ignored;
        if (const fs::path typed = chosenPath(); fs::is_directory(typed, ignored)) {
            name_.clear();
            enter(typed);
            return false;
        }
        if (opens()) {
            commands.push_back(dialog_ == Dialog::Open ? Command(OpenFile{chosenPath()})
                                                       : Command(OpenReference{chosenPath()}));
            return true;
        }
        if (dialog_ == Dialog::Export) {
            commands.emplace_back(ExportLaunch{chosenPath()});
            return true;
        }
        if (extensionOf(name_).empty()) name_ += ".png";
        const fs::path path = chosenPath();
        if (fs::exists(path, ignored) && std::exchange(warnedAbout_, path) != path) {
            problem_ = "That file exists. Press Replace to overwrite it.";
            return false;
        }
        commands.push_back(dialog_ == Dialog::SaveView ? Command(SaveView{path}) : Command(SaveBuffer{path}));
        return true;
    }

    Dialog dialog_;
    fs::path folder_;
    std::vector<Entry> entries_;
    std::string name_;
    std::string problem_;
    fs::path warnedAbout_;
    bool showAll_ = false;
    bool wantsFocus_ = true;
    bool doubleClicked_ = false;
};

}  // namespace

void drawFileBrowser(Ui& ui) {
    static std::optional<Browser> browser;
    const Workspace& workspace = ui.workspace;
    const Dialog dialog = workspace.view.dialog;
    if (dialog == Dialog::None || dialog >= Dialog::Keys) return browser.reset();
    const std::string buffer = workspace.subject() != nullptr ? workspace.subject()->id : "";
    const std::string title = dialog == Dialog::Open        ? "Open an image or a .cu"
                              : dialog == Dialog::Reference ? "Open the reference image"
                              : dialog == Dialog::Export    ? "Export the launch to a new folder"
                              : dialog == Dialog::SaveView  ? "Save the view"
                                                            : "Save the buffer " + buffer;
    if (!browser) {
        browser.emplace(dialog, workspace.folder,
                        dialog == Dialog::SaveBuffer ? buffer + ".png"
                        : dialog == Dialog::SaveView ? "view.png"
                        : dialog == Dialog::Export   ? "launch"
                                                     : "");
        ImGui::OpenPopup("###files");
    }
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowSize({std::min(em(42), screen.x * 0.94f), std::min(em(30), screen.y * 0.9f)});
    ImGui::SetNextWindowPos({screen.x / 2, screen.y / 2}, ImGuiCond_Always, {0.5f, 0.5f});
    if (!ImGui::BeginPopupModal((title + "###files").c_str(), nullptr,
                                ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoScrollbar))
        return;
    Commands chosen;
    if (!browser->draw(chosen)) {
        ImGui::CloseCurrentPopup();
        editView(ui)->dialog = Dialog::None;
    }
    ui.commands.insert(ui.commands.end(), chosen.begin(), chosen.end());  // Last, since opening changes the view.
    ImGui::EndPopup();
}

}  // namespace warploupe::ui
