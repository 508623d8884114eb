#include "labs/code/gallery.hpp"

#include "base/resources.hpp"
#include "base/text.hpp"

namespace warploupe {
namespace {

void setIn(Mistake::Version& version, const std::string& name, const std::string& value) {
    if (name == "<address>")
        version.sampler.address.fill(static_cast<AddressMode>(indexOfName(addressModeNames, value, "address mode")));
    else if (name == "<normalized>")
        version.sampler.normalizedCoordinates = value == "true";
    else
        version.bindings[name] = value;
}

std::vector<Mistake> readGallery() {
    std::vector<Mistake> all;
    for (const std::string_view line : splitLines(resource("index.txt"))) {
        if (line.empty() || line.starts_with('#')) continue;
        const std::string key(line.substr(0, line.find(' ')));
        const std::string rest(line.substr(key.size() + 1));
        if (key == "mistake") {
            const std::string_view fixed = resource(rest + ".fixed.cu");
            all.push_back({.name = rest,
                           .wrong = {resource(rest + ".cu")},
                           .fixed = {fixed.empty() ? resource(rest + ".cu") : fixed}});
        }
        Mistake& mistake = all.back();
        if (key == "title") mistake.title = rest;
        if (key == "symptom") mistake.symptom = rest;
        if (key == "cause") mistake.cause = rest;
        const std::string name = rest.substr(0, rest.find(" = "));
        if (key == "set") setIn(mistake.wrong, name, rest.substr(name.size() + 3));
        if (key == "set" || key == "fix") setIn(mistake.fixed, name, rest.substr(name.size() + 3));
    }
    return all;
}

}  // namespace

const std::vector<Mistake>& gallery() {
    static const std::vector<Mistake> all = readGallery();
    return all;
}

}  // namespace warploupe
