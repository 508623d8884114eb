#include "capture/record/page_store.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "base/parallel.hpp"

namespace warploupe {

struct PageStore::Page {
    std::size_t hash;
    std::size_t size;
    std::vector<std::byte> bytes;  // Empty if it is on disk,
    std::size_t spilledAt = 0;     // at this place.
};

bool PageStore::holds(const Page& page, std::span<const std::byte> bytes) const {
    if (page.size != bytes.size()) return false;
    std::vector<std::byte> spilled(page.bytes.empty() ? page.size : 0);
    if (!spilled.empty()) spill_->read(page.spilledAt, spilled);
    return std::memcmp(spilled.empty() ? page.bytes.data() : spilled.data(), bytes.data(), page.size) == 0;
}

std::shared_ptr<const PageStore::Page> PageStore::keepPage(std::span<const std::byte> bytes) {
    const std::size_t hash = std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    std::shared_ptr<const Page> known;
    const bool spills = memoryBytes_ + bytes.size() > mostMemoryBytes_;
    {
        const std::scoped_lock lock(mutex_);
        if (const auto found = byHash_.find(hash); found != byHash_.end()) known = found->second.lock();
        if (spills && !spill_) spill_.emplace();
    }
    if (known && holds(*known, bytes)) return known;

    Page fresh{hash, bytes.size()};
    if (spills)
        fresh.spilledAt = spill_->append(bytes);
    else
        fresh.bytes.assign(bytes.begin(), bytes.end());
    memoryBytes_ += fresh.bytes.size();
    const std::shared_ptr<const Page> page(new Page(std::move(fresh)), [this](const Page* dropped) {
        const std::unique_ptr<const Page> owned(dropped);
        memoryBytes_ -= owned->bytes.size();
        const std::scoped_lock lock(mutex_);
        if (const auto found = byHash_.find(owned->hash); found != byHash_.end() && found->second.expired())
            byHash_.erase(found);
    });
    const std::scoped_lock lock(mutex_);
    byHash_[hash] = page;
    return page;
}

PageStore::Pages PageStore::keep(std::span<const std::byte> bytes) {
    Pages pages((bytes.size() + pageBytes - 1) / pageBytes);
    parallelFor(static_cast<int>(pages.size()), [&](std::size_t i) {
        pages[i] = keepPage(bytes.subspan(i * pageBytes, std::min(pageBytes, bytes.size() - i * pageBytes)));
    });
    return pages;
}

void PageStore::read(const Pages& pages, std::byte* into) const {
    parallelFor(static_cast<int>(pages.size()), [&](std::size_t i) {
        const Page& page = *pages[i];
        if (page.bytes.empty()) return spill_->read(page.spilledAt, {into + i * pageBytes, page.size});
        std::ranges::copy(page.bytes, into + i * pageBytes);
    });
}

}  // namespace warploupe
