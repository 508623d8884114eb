#pragma once

// What a lesson may open and do.

#include "session/actions/actions.hpp"

namespace warploupe::session {

// By its name: a sample image, a sample program, a mistake from the gallery, or a file beside the lesson.
// Throws if there is none.
Command commandToOpen(const Lesson& lesson, const std::string& name);

// One that only changes what the window shows. Throws, listing them, for any other.
const Action& actionForLesson(std::string_view name);

}  // namespace warploupe::session
