#include "liaisons/models/stl.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "base/text.hpp"
#include "liaisons/text/lines.hpp"

namespace oscar {
namespace {

constexpr std::size_t binary_header = 84;
constexpr std::size_t binary_facet = 50;

std::uint64_t announced_facets(const std::string& bytes) {
    std::uint32_t count = 0;
    if (bytes.size() >= binary_header)
        std::memcpy(&count, &bytes[binary_header - sizeof count], sizeof count);
    return count;
}

std::vector<Vec3> binary_corners(const std::string& bytes, const std::string& path) {
    const std::uint64_t facets = announced_facets(bytes);
    if (bytes.size() < binary_header) throw Error("this is too short to be an STL file").in_file(path);
    const std::uint64_t present = (bytes.size() - binary_header) / binary_facet;
    if (present != facets) {
        throw Error(fmt::format("this STL file announces {} but holds {}; it ends at byte {}",
                                counted(facets, "triangle"), present, bytes.size()))
            .in_file(path)
            .hint("it may have been cut short, or be in another format");
    }
    std::vector<Vec3> corners(3 * facets);
    for (std::size_t i = 0; i < corners.size(); ++i) {
        // The facet's normal comes first, and is not needed.
        const std::size_t offset = binary_header + i / 3 * binary_facet + (i % 3 + 1) * sizeof(Vec3f);
        std::array<float, 3> xyz{};
        std::memcpy(xyz.data(), &bytes[offset], sizeof xyz);
        corners[i] = {xyz[0], xyz[1], xyz[2]};
        if (!std::isfinite(corners[i].x + corners[i].y + corners[i].z)) {
            throw Error(fmt::format("the corner at byte {} is not a finite point", offset)).in_file(path);
        }
    }
    return corners;
}

std::vector<Vec3> ascii_corners(std::string_view text, const std::string& path) {
    std::vector<Vec3> corners;
    std::size_t in_facet = 0;
    bool is_closed = false;
    Lines lines(text, path);
    while (lines.next()) {
        const Line& line = lines.line();
        std::string_view rest = line.text;
        const std::string_view first = take_word(rest);
        const std::string keyword = lower_case(first);
        if (keyword.starts_with('#')) continue;
        is_closed =
            keyword.starts_with("endsolid") || (keyword == "end" && lower_case(take_word(rest)) == "solid");
        if (keyword == "vertex") {
            Vec3& corner = corners.emplace_back();
            for (int axis = 0; axis < 3; ++axis) corner[axis] = line.number_in(take_word(rest));
            ++in_facet;
        } else if (keyword == "endloop") {
            if (in_facet != 3)
                throw line.error(fmt::format("this facet has {} corners, not 3", in_facet), first);
            in_facet = 0;
        } else if (!is_closed && !keyword.starts_with("solid") && keyword != "facet" && keyword != "outer" &&
                   keyword != "endfacet" && keyword != "color") {
            throw line.error(fmt::format("`{:.40}` has no place in an STL file", first), first);
        }
    }
    if (!is_closed || in_facet != 0)
        throw lines.line().error("the file ends before its `endsolid`").hint("it may have been cut short");
    return corners;
}

Geometry weld(const std::vector<Vec3>& corners) {
    std::vector<std::uint32_t> order(corners.size());
    std::iota(order.begin(), order.end(), 0);
    const auto key = [&](std::uint32_t i) { return std::tie(corners[i].x, corners[i].y, corners[i].z); };
    std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) { return key(a) < key(b); });
    std::vector<Vec3> points;
    std::vector<Triangle> triangles(corners.size() / 3);
    for (const std::uint32_t corner : order) {
        if (points.empty() || points.back() != corners[corner]) points.push_back(corners[corner]);
        triangles[corner / 3][corner % 3] = points.size() - 1;
    }
    Geometry mesh{.triangles = share(std::move(triangles))};
    mesh.set_points(points);
    return mesh;
}

Geometry read(const Extent& extent, const std::string& bytes, const WantedFields& /*wanted*/) {
    // Many binary files start with "solid" too, so their length decides.
    const bool fits_binary = bytes.size() == binary_header + announced_facets(bytes) * binary_facet;
    const std::string start = fits_binary ? "" : lower_case(decode_text(bytes.substr(0, 1000)));
    const bool is_ascii = start.find("solid") != std::string::npos && start.find('\0') == std::string::npos;
    const auto corners =
        is_ascii ? ascii_corners(decode_text(bytes), extent.path) : binary_corners(bytes, extent.path);
    if (corners.empty()) throw Error("this STL file has no triangles").in_file(extent.path);
    return weld(corners);
}

ScannerPtr scan(const DataFile& file) {
    return scanner_of("STL", {{.parts = {Extent::whole(file)}}});
}

}  // namespace

bool is_stl(const DataFile& file) {
    if (file.is_stream) return false;
    const std::string start = file.read(0, 1000);
    if (file.size() > binary_header && file.size() == binary_header + announced_facets(start) * binary_facet)
        return true;
    const std::string text = lower_case(trimmed(start));
    return text.starts_with("solid") && text.find("facet") != std::string::npos;
}

const Format stl_format{"stl", false, scan, read};

}  // namespace oscar
