#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "base/binary_reader.hpp"
#include "base/text.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/text/lines.hpp"

namespace oscar::formats {
namespace {

constexpr std::size_t binary_header = 84;
constexpr std::size_t binary_facet = 50;

std::uint64_t declared_facets(std::string_view bytes) {
    std::uint32_t count = 0;
    if (bytes.size() >= binary_header)
        std::memcpy(&count, &bytes[binary_header - sizeof count], sizeof count);
    return count;
}

/// A facet's last two bytes may be a colour, of five bits for each channel. Magics, which has `COLOR=` and a
/// default in the header, puts red lowest and clears the top bit; VisCAM and MeshLab put blue lowest and set
/// it.
std::vector<Rgba> facet_colors(const std::string& bytes, std::size_t count) {
    const auto code_of = [&](std::size_t facet) {
        std::uint16_t code = 0;
        std::memcpy(&code, &bytes[binary_header + (facet + 1) * binary_facet - sizeof code], sizeof code);
        return static_cast<unsigned>(code);
    };
    const std::size_t mark = std::string_view(bytes).substr(0, binary_header - 8).find("COLOR=");
    const bool is_magics = mark != std::string_view::npos;
    bool has_variation = false;
    for (std::size_t i = 0; i < count; ++i) {
        if (!is_magics && code_of(i) < 0x8000) return {};
        has_variation = has_variation || code_of(i) != code_of(0);
    }
    // One colour for all is a writer's default, or mere padding.
    std::vector<Rgba> colors;
    for (std::size_t i = 0; has_variation && i < count; ++i) {
        const unsigned code = code_of(i);
        const Vec3 low_to_high = Vec3(code & 31U, code >> 5U & 31U, code >> 10U & 31U) / 31.0;
        Rgba color =
            geometry::rgba_of(is_magics ? low_to_high : Vec3(low_to_high.z, low_to_high.y, low_to_high.x));
        if (is_magics && code >= 0x8000) color = {bytes[mark + 6], bytes[mark + 7], bytes[mark + 8], 255};
        colors.insert(colors.end(), 3, color);
    }
    return colors;
}

geometry::Facets binary_facets(const std::string& bytes, const std::string& path) {
    const std::uint64_t count = declared_facets(bytes);
    if (bytes.size() < binary_header) throw Error("this is too short to be an STL file");
    const std::uint64_t present = (bytes.size() - binary_header) / binary_facet;
    if (present != count) {
        throw Error(fmt::format("this STL file announces {} but holds {}; it ends at byte {}",
                                counted(count, "triangle"), present, bytes.size()))
            .hint("it may have been cut short, or be in another format");
    }
    geometry::PointWelder welder(count / 2 + 100);
    geometry::Facets facets{.triangles = std::vector<Triangle>(count)};
    for (std::size_t i = 0; i < 3 * count; ++i) {
        // The facet's normal comes first, and is not needed.
        const std::size_t offset = binary_header + i / 3 * binary_facet + (i % 3 + 1) * sizeof(Vec3f);
        std::array<float, 3> xyz{};
        std::memcpy(xyz.data(), &bytes[offset], sizeof xyz);
        const Vec3 corner(xyz[0], xyz[1], xyz[2]);
        if (!std::isfinite(corner.x + corner.y + corner.z))
            throw Error(fmt::format("the corner at byte {} is not a finite point", offset)).in_file(path);
        facets.triangles[i / 3][i % 3] = welder.index_of(corner);
    }
    facets.points = std::move(welder.points);
    facets.colors = facet_colors(bytes, count);
    return facets;
}

void add_solids(ModelData& model, std::string_view text, const std::string& path) {
    std::string name;
    geometry::Facets facets;
    std::size_t in_facet = 0;
    bool is_closed = false;
    Lines lines(text, path);
    while (lines.next()) {
        const Line& line = lines.line();
        std::string_view rest = line.text;
        const std::string_view first = take_word(rest);
        const std::string keyword = lower_case(first);
        if (keyword.starts_with('#')) continue;
        if (line.text.find('\0') != std::string_view::npos && !keyword.starts_with("solid") &&
            !keyword.starts_with("endsolid"))
            throw line.error("this line has zero bytes, so the file is damaged");
        is_closed =
            keyword.starts_with("endsolid") || (keyword == "end" && lower_case(take_word(rest)) == "solid");
        if (keyword == "vertex") {
            Vec3& corner = facets.points.emplace_back();
            for (int axis = 0; axis < 3; ++axis) corner[axis] = line.number_in(take_word(rest));
            ++in_facet;
        } else if (keyword == "endloop" || (is_closed && in_facet > 0)) {
            if (std::exchange(in_facet, 0) != 3 || is_closed)
                throw line.error(fmt::format("this facet has {} corners, not 3",
                                             facets.points.size() - 3 * facets.triangles.size()),
                                 first);
            const auto end = static_cast<std::uint32_t>(facets.points.size());
            facets.triangles.push_back({end - 3, end - 2, end - 1});
        } else if (is_closed) {
            facets.weld();
            model.add_mesh(model.add_node({name}), {std::exchange(facets, {})});
        } else if (keyword.starts_with("solid")) {
            name = trimmed(rest);
        } else if (keyword != "facet" && keyword != "outer" && keyword != "endfacet" && keyword != "color") {
            throw line.error(fmt::format("`{:.40}` has no place in an STL file", first), first);
        }
    }
    if (!is_closed)
        throw lines.line().error("the file ends before its `endsolid`").hint("it may have been cut short");
}

bool fits_binary(std::string_view start, std::uint64_t size) {
    return size > binary_header && size == binary_header + declared_facets(start) * binary_facet;
}

}  // namespace

bool is_stl(std::string_view start, std::uint64_t size) {
    const std::string text = lower_case(trimmed(start));
    return fits_binary(start, size) || (text.starts_with("solid") && text.find("facet") != std::string::npos);
}

ModelData read_stl(const ModelFile& file) {
    ModelData model{{.format = "STL", .up = "z"}};
    // Many binary files start with "solid" too, so their length decides.
    const std::string start =
        fits_binary(file.bytes, file.bytes.size()) ? "" : lower_case(file.bytes.substr(0, 1000));
    if (start.find("solid") != std::string::npos && start.find('\0') == std::string::npos) {
        add_solids(model, file.bytes, file.path);
    } else {
        model.add_mesh(model.add_node({}), {binary_facets(file.bytes, file.path)});
    }
    return model;
}

}  // namespace oscar::formats
