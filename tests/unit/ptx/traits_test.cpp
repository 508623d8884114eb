#include "ptx/traits.hpp"

#include <catch2/catch_test_macros.hpp>

namespace warploupe::ptx {

TEST_CASE("Traits give an access's space, size and ordering") {
    const Traits load = traitsOf("ld.volatile.shared::cta.v2.f64");
    CHECK(load.is(Operation::Load));
    CHECK(load.space == Space::Shared);
    CHECK(load.bytes() == 16);
    CHECK((load.isVolatile && !load.isStrong && !load.writesMemory()));

    const Traits store = traitsOf("st.release.gpu.u8");
    CHECK(store.space == Space::Generic);
    CHECK((store.writesMemory() && store.isStrong && store.releases && !store.hasResult));

    CHECK(traitsOf("atom.global.max.s32").mayLeaveAlone);
    CHECK(traitsOf("atom.exch.b32").exchanges);
    CHECK_FALSE(traitsOf("red.global.add.f32").hasResult);
}

TEST_CASE("Traits tell apart instructions that share a word") {
    CHECK_FALSE(traitsOf("redux.sync.max.s32").writesMemory());
    CHECK_FALSE(traitsOf("redux.sync.max.s32").mayLeaveAlone);
    CHECK(traitsOf("bar.red.or.pred").hasResult);
    CHECK_FALSE(traitsOf("bar.sync").hasResult);
    CHECK(traitsOf("add.s32").isPure());
    CHECK_FALSE(traitsOf("add.cc.s32").isPure());
    CHECK_FALSE(traitsOf("frobnicate.b32").isPure());
    CHECK(traitsOf("tex.1d.v4.f32.s32").types == std::array{Type::F32, Type::S32});
}

}  // namespace warploupe::ptx
