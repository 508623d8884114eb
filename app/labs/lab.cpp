#include "labs/lab.hpp"

#include <algorithm>

namespace warploupe {

void Lab::seek(Settings& settings, const Products& products, int position) const {
    const int last = place(settings, products).last;
    if (last > 0) setPosition(settings, products, std::clamp(position, 0, last));
}

const Lab& firstLab() { return *allLabs().front(); }

std::span<const char* const> labNames() {
    static const std::vector<const char*> names = [] {
        std::vector<const char*> all;
        for (const Lab* lab : allLabs()) all.push_back(lab->name);
        return all;
    }();
    return names;
}

const Lab& labThatRuns(Runs what) { return **std::ranges::find(allLabs(), what, &Lab::runs); }

}  // namespace warploupe
