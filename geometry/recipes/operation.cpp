#include "geometry/recipes/operation.hpp"

#include <algorithm>

#include "base/archive.hpp"
#include "base/assert.hpp"
#include "stage/data/invariants.hpp"

namespace oscar::geometry {

Geometry apply_operation(const Operation& operation, Geometry geometry, const OperationContext& context) {
    const OperationType& type = operation.type();
    OSCAR_ASSERT(!type.traits.needs_history || context.history, "only a run has a history to look back over");
    if (geometry.common().points.empty() && !type.traits.takes_empty_geometry) return geometry;
    Geometry result = type.apply(operation.get(), std::move(geometry), context);
    assert_invariants(result);
    return result;
}

Digest operations_key(const std::vector<Operation>& operations, FileShapes* files) {
    ArchiveWriter archive;
    for (const Operation& operation : operations) {
        const OperationType& type = operation.type();
        if (type.key == nullptr) {
            archive(operation);
            continue;
        }
        OSCAR_ASSERT(files != nullptr, "a file is opened before a recipe names it");
        archive(type.id, type.key(operation.get(), *files));
    }
    return hash_bytes(archive.bytes);
}

bool any_reads_time(const std::vector<Operation>& operations) {
    return std::ranges::any_of(operations, [](const Operation& one) {
        return one.type().reads_time != nullptr && one.type().reads_time(one.get());
    });
}

std::size_t count_for_steps(const std::vector<Operation>& operations) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < operations.size(); ++i) {
        const OperationType& type = operations[i].type();
        if (type.is_linear == nullptr || !type.is_linear(operations[i].get())) break;
        if (type.traits.suits_steps || (type.traits.is_cache_point && count == i && i > 0)) count = i + 1;
    }
    return count;
}

std::size_t reach_of(const std::vector<Operation>& operations) {
    std::size_t reach = 0;
    for (const Operation& operation : operations) reach += operation.type().traits.reach;
    return reach;
}

bool any_operation(const std::vector<Operation>& operations, bool OperationTraits::* trait) {
    return std::ranges::any_of(operations, [&](const Operation& one) { return one.type().traits.*trait; });
}

}  // namespace oscar::geometry
