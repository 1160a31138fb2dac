#include "geometry/store/stages.hpp"

#include "base/archive.hpp"
#include "geometry/recipes/operation.hpp"

namespace oscar::geometry {

Digest stage_of(const RunSource& run, std::span<const Operation> operations) {
    ArchiveWriter name;
    name(run.data, run.preparation.wanted_fields, run.preparation.operations.size());
    for (const std::span<const Operation> list : {std::span(run.preparation.operations), operations}) {
        for (const Operation& operation : list) name(operation.type().id);
    }
    return hash_bytes(name.bytes);
}

std::shared_ptr<const Stages::Stage> Stages::find(const Digest& stage, std::size_t needed) {
    std::shared_ptr<const Stage> own = stages_.get(stage, [] { return Stage(); });
    if (own->needed < needed) own->results.set_limits(limits_for(own->needed = needed));
    return own;
}

}  // namespace oscar::geometry
