#include "session/lessons/cues.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "capture/capture.hpp"

namespace warploupe::session {

Command commandToOpen(const Lesson& lesson, const std::string& name) {
    if (lesson.source.starts_with('/') && extensionOf(name) != lessonExtension) {
        const std::filesystem::path path = std::filesystem::path(folderOf(lesson.source)) / name;
        if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
            return OpenFile{.path = path, .isFromLesson = true};
    }
    for (std::size_t i = 0; i < sampleNames.size(); ++i) {
        if (name == sampleNames[i]) return OpenSample{static_cast<Sample>(i)};
    }
    for (std::size_t i = 0; i < samplePrograms().size(); ++i) {
        if (name == samplePrograms()[i].file) return OpenProgram{i};
    }
    for (const Mistake& mistake : gallery()) {
        if (name == mistake.name + ".cu") return OpenMistake{&mistake};
    }
    throw Error("'{}' is not a file beside the lesson, a sample program, a mistake from the gallery, or {}.", name,
                listAlternatives(sampleNames));
}

const Action& actionForLesson(std::string_view name) {
    // The rest write files or the clipboard, open dialogs, or run code.
    constexpr std::array<std::string_view, 4> menus{"Lab", "View", "Go", "Debug"};
    constexpr std::array<std::string_view, 4> barred{"Run program", "Copy ", "Export ", "Listen "};
    std::vector<const char*> allowed;
    for (const Action& action : allActions()) {
        if (std::ranges::count(menus, action.menu) == 0 ||
            std::ranges::any_of(barred, [&](std::string_view start) { return action.name.starts_with(start); }))
            continue;
        if (lowerCase(action.name) == lowerCase(std::string(name))) return action;
        allowed.push_back(action.name.c_str());
    }
    throw Error("a lesson cannot do '{}'. It can do {}.", name, listAlternatives(allowed));
}

}  // namespace warploupe::session
