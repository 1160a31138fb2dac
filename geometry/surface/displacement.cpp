#include "geometry/surface/displacement.hpp"

#include <bit>

#include "base/for_each_index.hpp"
#include "geometry/meshes/normals.hpp"
#include "geometry/meshes/refine.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/shapes/procedural_shapes.hpp"
#include "geometry/surface/surface_runner.hpp"
#include "stage/material.hpp"
#include "stage/shot.hpp"

namespace oscar::geometry {

constexpr std::size_t max_displaced_triangles = 200'000;  // triangles
constexpr std::array material_inputs{SurfaceProgram::color, SurfaceProgram::opacity, SurfaceProgram::metal,
                                     SurfaceProgram::roughness, SurfaceProgram::emission};

DisplaceOp displacement_by(const SurfaceProgram& program, double amount, const Material& material) {
    DisplaceOp displacement{.program = program.only(SurfaceProgram::height),
                            .amount = amount,
                            .max_triangles = max_displaced_triangles};
    const Finish finish = material.finish.value_or(Finish());
    const std::array values{Vec3(material.color.rgb), Vec3(material.opacity), Vec3(finish.metal),
                            Vec3(finish.roughness), Vec3(finish.emission)};
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (displacement.program.reads(material_inputs.at(i)))
            displacement.material_values.push_back(values.at(i));
    }
    return displacement;
}

void budget_displacements(Shot& shot) {
    std::vector<Operation*> found;
    for (Instance& instance : shot.instances) {
        for (Operation& operation : instance.geometry.operations) {
            if (operation.is<DisplaceOp>()) found.push_back(&operation);
        }
    }
    const std::size_t total_budget =
        shot.settings.quality == Quality::draft ? max_displaced_triangles / 4 : 4 * max_displaced_triangles;
    const std::size_t budget_each =
        std::clamp<std::size_t>(total_budget / std::bit_ceil(found.size()), 1000, max_displaced_triangles);
    for (Operation* operation : found) {
        DisplaceOp limited = *operation->as<DisplaceOp>();
        limited.max_triangles = budget_each;
        *operation = std::move(limited);
    }
}

Geometry DisplaceOp::apply(const Geometry& geometry, const OperationContext& context) const {
    constexpr std::size_t batch = 4096;
    constexpr double crease_degrees = 70;
    SurfaceRunner::Values of_material{};
    std::size_t next = 0;
    for (const SurfaceProgram::Input input : material_inputs) {
        if (program.reads(input)) of_material.at(input) = material_values.at(next++);
    }
    const SurfaceRunner runner(program, context.files);

    const Geometry surface = as_triangles(geometry);
    if (!surface.is<TriangleMesh>()) return geometry;
    TriangleMesh fine = refined(surface.as<TriangleMesh>(), max_triangles);
    // Where faces meet at a crease, their points move as one, so that no crack opens.
    std::vector<Vec3f> points = fine.points.to_vector();
    std::vector<Vec3f> outwards(points.size(), Vec3f(0));
    std::vector<std::size_t> corners(points.size());
    for (std::size_t corner = 0; corner < 3 * fine.triangles.size(); ++corner) {
        const std::uint32_t point = fine.triangles[corner / 3][corner % 3];
        outwards[point] += fine.normals[fine.normal_corners[corner / 3][corner % 3]];
        corners[point] = corner;
    }
    const Field* shown = fine.fields.empty() ? nullptr : fine.fields.data();
    const auto inputs_at = [&](std::size_t i) {
        using enum SurfaceProgram::Input;
        SurfaceRunner::Values at = of_material;
        at[position] = at[world_position] = fine.position(i);
        at[normal] = at[world_normal] = unit_or_zero(outwards[i]);
        if (!fine.uvs.empty()) at[uv] = {fine.uvs[corners[i]], 0};
        if (shown != nullptr) at[value] = Vec3f(shown->values[shown->info.on_cells ? corners[i] / 3 : i]);
        return at;
    };
    for_each_index((points.size() + batch - 1) / batch, [&](std::size_t task) {
        const std::size_t end = std::min((task + 1) * batch, points.size());
        std::array<SurfaceRunner::Values, SurfaceRunner::batch_size> inputs;
        for (std::size_t first = task * batch; first < end; first += inputs.size()) {
            const std::size_t count = std::min(inputs.size(), end - first);
            for (std::size_t i = 0; i < count; ++i) inputs[i] = inputs_at(first + i);
            const auto heights = runner.heights(std::span(inputs).first(count));
            for (std::size_t i = 0; i < count; ++i)
                points[first + i] +=
                    inputs[i][SurfaceProgram::normal] * (heights[i] * static_cast<float>(amount));
        }
    });
    fine.points = std::move(points);
    return with_normals(std::move(fine), crease_degrees);
}

OSCAR_OPERATION(DisplaceOp);

}  // namespace oscar::geometry
