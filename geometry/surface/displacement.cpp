#include "geometry/surface/displacement.hpp"

#include <bit>
#include <utility>

#include "base/archive.hpp"
#include "base/for_each_index.hpp"
#include "geometry/meshes/normals.hpp"
#include "geometry/meshes/refine.hpp"
#include "stage/material.hpp"
#include "stage/shot.hpp"
#include "geometry/surface/surface_runner.hpp"

namespace oscar {

constexpr std::size_t finest = 200'000;  // triangles
constexpr std::array material_inputs{SurfaceProgram::color, SurfaceProgram::opacity, SurfaceProgram::metal,
                                     SurfaceProgram::roughness, SurfaceProgram::emission};

Operation displacement_by(const SurfaceProgram& program, double amount, const Material& material) {
    // Its numbers go among the operation's, so that they are blended between ticks.
    SurfaceProgram height = program.only(SurfaceProgram::height);
    Operation operation{"displace", {amount}};
    for (const Vec3& number : std::exchange(height.numbers, {}))
        operation.numbers.insert(operation.numbers.end(), {number.x, number.y, number.z});
    // Behind them, those of the material's values that it reads.
    const Finish finish = material.finish.value_or(Finish());
    const std::array values{Vec3(material.color.rgb), Vec3(material.opacity), Vec3(finish.metal),
                            Vec3(finish.roughness), Vec3(finish.emission)};
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (height.reads(material_inputs.at(i)))
            operation.numbers.insert(operation.numbers.end(),
                                     {values.at(i).x, values.at(i).y, values.at(i).z});
    }
    operation.words = {to_bytes(height), std::to_string(finest)};
    return operation;
}

void ration_displacements(Shot& shot) {
    std::vector<Operation*> found;
    for (Instance& instance : shot.instances) {
        for (Operation& operation : instance.geometry.operations) {
            if (operation.name == "displace") found.push_back(&operation);
        }
    }
    const std::size_t in_all = shot.settings.quality == Quality::draft ? finest / 4 : 4 * finest;
    for (Operation* operation : found)
        operation->words.at(1) =
            std::to_string(std::clamp<std::size_t>(in_all / std::bit_ceil(found.size()), 1000, finest));
}

Geometry displaced(const Operation& displacement, const Geometry& geometry, FileShapes* files) {
    constexpr std::size_t batch = 4096;
    constexpr double crease_degrees = 70;
    auto program = from_bytes<SurfaceProgram>(displacement.words.at(0));
    const std::vector<double>& numbers = displacement.numbers;
    for (std::size_t i = 1; i + 2 < numbers.size(); i += 3)
        program.numbers.emplace_back(numbers[i], numbers[i + 1], numbers[i + 2]);
    SurfaceRunner::Values of_material{};
    for (auto input = material_inputs.rbegin(); input != material_inputs.rend(); ++input) {
        if (!program.reads(*input)) continue;
        of_material.at(*input) = program.numbers.back();
        program.numbers.pop_back();
    }
    const SurfaceRunner runner(std::move(program), files);

    Geometry fine = refined(as_triangles(geometry), std::stoul(displacement.words.at(1)));
    if (!fine.triangles) return fine;
    // Where faces meet at a crease, their points move as one, so that no crack opens.
    std::vector<Vec3f> points = *fine.points;
    std::vector<Vec3f> outwards(points.size(), Vec3f(0));
    std::vector<std::size_t> corners(points.size());
    for (std::size_t corner = 0; corner < 3 * fine.triangles->size(); ++corner) {
        const std::uint32_t point = (*fine.triangles)[corner / 3][corner % 3];
        outwards[point] += (*fine.normals)[(*fine.normal_corners)[corner / 3][corner % 3]];
        corners[point] = corner;
    }
    const Field* shown = fine.fields.empty() ? nullptr : fine.fields.data();
    for_each_index((points.size() + batch - 1) / batch, [&](std::size_t first) {
        for (std::size_t i = first * batch; i < std::min((first + 1) * batch, points.size()); ++i) {
            using enum SurfaceProgram::Input;
            SurfaceRunner::Values at = of_material;
            at[position] = at[world_position] = fine.position(i);
            at[normal] = at[world_normal] = unit_or_zero(outwards[i]);
            if (fine.uvs) at[uv] = {(*fine.uvs)[corners[i]], 0};
            if (shown != nullptr)
                at[value] = Vec3f((*shown->values)[shown->info.on_cells ? corners[i] / 3 : i]);
            points[i] += at[normal] * (runner.height(at) * static_cast<float>(numbers[0]));
        }
    });
    fine.points = share(std::move(points));
    return with_normals(std::move(fine), crease_degrees);
}

}  // namespace oscar
