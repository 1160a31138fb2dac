#pragma once

// What the records of a take hold, and the number of each field: version 2 of the format. `encode_fields` and
// `decode_fields` turn these structs into bytes and back.
//
// Takes that people have must still open, so the schema may only grow:
// - A new member gets the next number of its struct. Older takes lack it, so its default must keep their
//   appearance.
// - A field's number and type never change, and a number that falls out of use is not used again.
// - A list of an enum's values or of a variant's kinds grows only at its end.
// Within that, the types of stage/ can be renamed and reordered freely.

#include <optional>
#include <string>
#include <vector>

#include "base/hash.hpp"
#include "formats/takes/field_codec.hpp"
#include "stage/data/geometry.hpp"
#include "stage/shot.hpp"

namespace oscar::formats {

/// A take holds no recipes, only the geometry that they made. `TakeFile::at` gives the instances new ones.
struct StoredShot {
    Shot shot;
    std::vector<Bounds> bounds;         ///< For each instance, in its own coordinates.
    std::vector<std::string> geometry;  ///< For each instance, the name of the record of its geometry.
    std::string motion;  ///< How the instances have moved since the key shot; see key_shot.hpp.
};

/// What a shot's record says without being unpacked.
struct ShotLabel {
    double time = 0;
    Bounds bounds;  ///< Encloses everything but the ground.
};

struct TakeEnding {
    std::vector<Chart> charts;
    Bounds framed;
    double fps = 24;
    bool was_live = false;  ///< A user could act in it, so it cannot be made again.
};

/// What renderers need of a geometry, and what blends two steps of it. Each array is a record of its own,
/// named by its hash, so that steps share those that are the same.
struct StoredGeometry {
    using Array = std::optional<Digest>;

    Vec3 origin{0};
    bool is_cut_from_solids = false;
    float radius = 0;
    float stick_radius = 0;
    Tracking tracking = Tracking::none;
    std::optional<PeriodicCell> cell;
    std::optional<FieldInfo> field;  ///< The field that gives the colours.
    std::optional<std::array<std::int32_t, 3>> grid;
    bool is_lattice = false;
    std::array<std::int32_t, 2> texture_size{};
    Array points, triangles, normals, normal_corners, uvs, colors, radii, bonds, molecules, ids, values,
        texture;
    bool is_see_through = false;
};

void schema(FieldCodec& field, StoredShot& stored);
void schema(FieldCodec& field, ShotLabel& label);
void schema(FieldCodec& field, TakeEnding& ending);
void schema(FieldCodec& field, StoredGeometry& geometry);

// These are shared with surface_schema.cpp.
void schema(FieldCodec& field, SurfaceProgram& program);
void schema(FieldCodec& field, PictureName& picture);
void schema(FieldCodec& codec, Vec3& vector);

}  // namespace oscar::formats
