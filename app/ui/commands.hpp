#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "image/samples.hpp"
#include "labs/settings.hpp"
#include "ui/view.hpp"

namespace warploupe::ui {

struct OpenFile {
    std::string path;
};
struct OpenSample {
    Sample sample;
};
struct Seek {
    int position;
};
struct Play {
    bool on;
};
struct Select {
    std::optional<Selection> pixel;
};
struct PinResult {};
struct SaveView {
    std::string path;
};
struct SaveBuffer {
    std::string path;
};
struct CancelWork {};
struct DismissNotice {};
struct Quit {};

// Settings and a View replace the workspace's own.
using Command = std::variant<Settings, View, OpenFile, OpenSample, Seek, Play, Select, PinResult, SaveView, SaveBuffer,
                             CancelWork, DismissNotice, Quit>;
using Commands = std::vector<Command>;

}  // namespace warploupe::ui
