#include "geometry/store/stages.hpp"

#include "base/archive.hpp"
#include "geometry/recipes/operation.hpp"

namespace oscar::geometry {

Digest stage_of(const RunSource& run, const std::vector<Operation>& operations) {
    ArchiveWriter name;
    name(run.data, run.preparation.wanted_fields, run.preparation.operations.size());
    for (const auto* list : {&run.preparation.operations, &operations}) {
        for (const Operation& operation : *list) name(operation.type().id);
    }
    return hash_bytes(name.bytes);
}

}  // namespace oscar::geometry
