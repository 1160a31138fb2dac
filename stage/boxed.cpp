#include "stage/boxed.hpp"

#include <unordered_map>

#include "base/archive.hpp"
#include "base/assert.hpp"

namespace oscar::inline stage {
namespace {

/// The registry is filled before `main` and only read afterwards, so it needs no lock.
std::unordered_map<std::uint64_t, const BoxedType*>& boxed_types_by_id() {
    static std::unordered_map<std::uint64_t, const BoxedType*> types;
    return types;
}

}  // namespace

BoxedType::BoxedType(const char* name, const Methods& type_methods)
    : id(hash_bytes(name).low), methods(type_methods) {
    boxed_types_by_id()[id] = this;
}

const BoxedType& BoxedValue::boxed_type() const {
    OSCAR_ASSERT(type_ != nullptr, "an empty box is only assigned to");
    return *type_;
}

void BoxedValue::blend_towards(const BoxedValue& to, double fraction) {
    if (type_ != to.type_ || value_ == to.value_) return;
    if (BoxedType::Value blended = type_->methods.blend(get(), to.get(), fraction))
        value_ = std::move(blended);
}

bool BoxedValue::operator==(const BoxedValue& other) const {
    return type_ == other.type_ && (value_ == other.value_ || to_bytes(*this) == to_bytes(other));
}

void BoxedValue::fields(ArchiveWriter& archive) const {
    const BoxedType& type = boxed_type();
    OSCAR_ASSERT(boxed_types_by_id().at(type.id) == &type, "no two boxed types have the same name");
    archive(type.id);
    type.methods.write(get(), archive);
}

void BoxedValue::fields(ArchiveReader& archive) {
    std::uint64_t id = 0;
    archive(id);
    const auto found = boxed_types_by_id().find(id);
    if (found == boxed_types_by_id().end()) throw Error("the stored data has an unknown shape or operation");
    value_ = found->second->methods.read(archive);
    type_ = found->second;
}

}  // namespace oscar::inline stage
