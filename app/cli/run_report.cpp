#include "cli/run_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace warploupe::cli {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(Dim3 position) { return {position.x, position.y, position.z}; }

Json toJson(const VariableView& variable) {
    if (variable.number) {
        Json exact = Json::parse(variable.text, nullptr, false);  // Keeps integers whole, and floats short.
        if (!exact.is_discarded()) return exact;
        return std::isfinite(*variable.number) ? Json(static_cast<std::int64_t>(*variable.number))
                                               : Json(variable.text);
    }
    if (!variable.text.starts_with('{')) return variable.text;
    Json parts;
    for (const VariableView& child : variable.children) {
        if (child.name.starts_with('['))
            parts.push_back(toJson(child));
        else if (child.name != "...")
            parts[child.name] = toJson(child);
    }
    return parts;
}

Json toJson(const Explanation& explanation) {
    if (explanation.threadNumber < 0) return nullptr;
    const ThreadId& thread = explanation.thread;
    Json json{{"block", toJson(thread.block)}, {"thread", toJson(thread.thread)}, {"warp", thread.warp},
              {"lane", thread.lane},           {"line", explanation.place.line},  {"variables", Json::object()},
              {"cut", explanation.isCut}};
    for (const char* list : {"reads", "sources", "fetches", "arithmetic"}) json[list] = Json::array();
    for (const VariableView& variable : explanation.variables) json["variables"][variable.name] = toJson(variable);
    for (const Arithmetic& step : explanation.arithmetic) json["arithmetic"].push_back(step.filled);
    for (const Read& read : explanation.reads) {
        Json entry{{"buffer", read.buffer}, {"index", read.element.index}, {"line", read.place.line}};
        if (read.thread == explanation.threadNumber) json["reads"].push_back(entry);
        entry["thread"] = read.thread;
        if (read.sharedStore >= 0) entry["through"] = explanation.sharedStores[read.sharedStore].array;
        if (read.feedsValue) json["sources"].push_back(entry);
    }
    for (const FetchRecord& fetch : explanation.fetches) {
        Json taps = Json::array();
        for (const sim::Footprint::Tap& tap : fetch.footprint)
            taps.push_back({{"texel", tap.border ? Json("border") : Json(tap.texel)}, {"weight", tap.weight}});
        json["fetches"].push_back({{"line", fetch.place.line}, {"at", fetch.coordinates}, {"taps", taps}});
    }
    if (!explanation.mismatch.empty()) json["mismatch"] = explanation.mismatch;
    return json;
}

void print(const Explanation& explanation) {
    if (explanation.threadNumber < 0) return fmt::print("No thread wrote that element.\n");
    const ThreadId& thread = explanation.thread;
    fmt::print("Written on line {} by thread {} of block {}: warp {}, lane {}.\n", explanation.place.line,
               toString(thread.thread), toString(thread.block), thread.warp, thread.lane);
    for (const Arithmetic& step : explanation.arithmetic) fmt::print("  line {}: {}\n", step.place.line, step.filled);
    constexpr std::size_t most = 40;
    for (std::size_t i = 0; i < std::min(most, explanation.reads.size()); ++i) {
        const Read& read = explanation.reads[i];
        fmt::print("  line {}: read {}[{}]", read.place.line, read.buffer, read.element.index);
        if (read.thread != explanation.threadNumber) fmt::print(" by thread number {}", read.thread);
        if (read.sharedStore >= 0) fmt::print(", through {}", explanation.sharedStores[read.sharedStore].array);
        fmt::print("\n");
    }
    if (explanation.reads.size() > most) fmt::print("  and {} more reads\n", explanation.reads.size() - most);
    for (const std::string& warning : {explanation.fault, explanation.mismatch}) {
        if (!warning.empty()) fmt::print("{}\n", warning);
    }
}

}  // namespace

void print(const RunReport& report) {
    for (const Finding& finding : report.findings) fmt::print(stderr, "{}: {}\n", finding.kind, finding.message);
    if (report.findings.empty()) fmt::print("{} ran with no findings.\n", report.launches.at(0).first);
    if (report.card && report.card->differences == 0) fmt::print("{} and the simulator agree.\n", report.card->name);
    if (report.card && report.card->differences > 0)
        fmt::print("{} and the simulator differ in {} elements.\n", report.card->name, report.card->differences);
    if (report.explanation) print(*report.explanation);
}

std::string toJson(const RunReport& report) {
    Json json{{"launches", Json::array()}, {"findings", Json::array()}};
    for (const auto& [kernel, grid] : report.launches)
        json["launches"].push_back(
            {{"kernel", kernel}, {"grid", toJson(grid.blocks)}, {"block", toJson(grid.threads)}});
    for (const Finding& finding : report.findings)
        json["findings"].push_back({{"kind", finding.kind}, {"lines", finding.lines}, {"message", finding.message}});
    if (report.card) json["card"] = {{"name", report.card->name}, {"agrees", report.card->differences == 0}};
    if (report.explanation) json["explain"] = toJson(*report.explanation);
    return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace warploupe::cli
