// tex. Operands 0 to 3 are the results, 4 the texture object, and 5 to 7 the coordinates.

#include "simulator/decode/decoder.hpp"
#include "simulator/exec/block.hpp"
#include "simulator/exec/fault.hpp"
#include "simulator/observer.hpp"
#include "simulator/vectorise.hpp"

namespace warploupe::sim {
namespace {

constexpr int handleOperand = 4;

// op.count is the number of coordinates; op.mode is 1 if they are integers, as for tex1Dfetch.
void fetch(Context& context, const Op& op) {
    const Lanes* handles = context[op.operands[handleOperand]];
    const std::array<const Lanes*, 3> at{context[op.operands[5]], context[op.operands[6]], context[op.operands[7]]};
    for (Mask remaining = context.lanes; remaining != 0;) {
        const int leader = firstLane(remaining);
        Lanes same;
        for (int lane = 0; lane < warpSize; ++lane) {
            same[lane] = predicateOf(handles[0][lane] == handles[0][leader]) &
                         predicateOf(handles[1][lane] == handles[1][leader]);
        }
        const Mask lanes = remaining & maskOf(same);
        const Texture* texture = context.block->memory().texture(readLane<std::uint64_t>(handles, leader));
        if (texture == nullptr)
            throw Fault(context, leader, "invalid-texture", "fetches through an invalid texture object");
        // Older code makes a line as an array of height 1.
        const bool isLine = op.count == 1 && texture->dimensions == 2 && texture->size[1] == 1;
        if (texture->dimensions != op.count && !isLine) {
            throw Fault(context, leader, "invalid-texture",
                        fmt::format("makes a {}-D fetch from a {}-D texture", op.count, texture->dimensions));
        }
        if (Observer* observer = context.block->observer(); observer != nullptr && observer->wants(AccessKind::Load)) {
            observer->onFetch(context, {*texture, at, lanes, op.mode != 0});
        }
        std::array<Lanes, 4> result;
        if (op.mode == 0) texture->sampleLanes(at, lanes, result);
        forEachLane(op.mode == 0 ? 0 : lanes, [&](int lane) {
            const std::array<Word, 4> texel = texture->fetch(readLane<int>(at[0], lane));
            for (int c = 0; c < 4; ++c) result[c][lane] = texel[c];
        });
        for (int c = 0; c < 4; ++c) assign(*context[op.operands[c]], result[c], lanes);
        remaining &= ~lanes;
    }
}

}  // namespace

bool decodeTexture(Decoder& in) {
    if (!in.is("tex")) return false;
    Op& op = in.op;
    op.count = in.takeOneOf({"1d", "2d", "3d"}) + 1;
    if (op.count == 0) in.refuse("layered and cubemap textures");
    in.require(in.take("v4"));
    const Type result = in.takeType();
    const Type coordinate = in.takeType();
    op.mode = coordinate == Type::S32 ? 1 : 0;
    const std::vector<ptx::Operand> results = in.items(0);
    const std::vector<ptx::Operand>& inside = in.operand(1).items;
    in.require(ptx::sizeOf(result) == 4 && results.size() == 4 && inside.size() == 2 &&
               (op.mode == 0 || op.count == 1));
    const std::vector<ptx::Operand> coordinates = inside[1].items.empty() ? std::vector{inside[1]} : inside[1].items;
    in.require(std::ssize(coordinates) >= op.count);
    for (int c = 0; c < 4; ++c) op.operands[c] = in.result(results[c], result);
    op.operands[handleOperand] = in.source(inside[0], Type::B64);
    for (int axis = 0; axis < op.count; ++axis) op.operands[5 + axis] = in.source(coordinates[axis], coordinate);
    op.run = vectorised<fetch>();
    return true;
}

}  // namespace warploupe::sim
