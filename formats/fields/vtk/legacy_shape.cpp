#include "formats/fields/vtk/legacy_shape.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/for_each_block.hpp"
#include "base/text.hpp"
#include "geometry/meshes/cell_runs.hpp"
#include "geometry/meshes/grid_points.hpp"

namespace oscar::formats {
namespace {

constexpr std::array poly_data_keywords{"vertices", "lines", "polygons", "triangle_strips"};

bool is_legacy_grid(const std::string& type) {
    return type != "polydata" && type != "unstructured_grid";
}

/// Before version 5, each list begins with its length.
IndexLists lists_after_lengths(const Buffer<MeshIndex>& numbers, std::size_t count, const std::string& what) {
    Buffer<MeshOffset> offsets(std::min(count, numbers.size()) + 1);
    offsets[0] = 0;
    std::size_t at = 0;
    std::size_t lists = 0;
    while (lists < count && at < numbers.size() &&
           static_cast<std::size_t>(numbers[at]) < numbers.size() - at) {
        at += 1 + numbers[at];
        ++lists;
        offsets[lists] = static_cast<MeshOffset>(at - lists);
    }
    if (at != numbers.size() || lists != count)
        throw Error(fmt::format("this file is damaged: the numbers of `{}` do not make {}", what,
                                counted(count, "cell")));
    Buffer<MeshIndex> items(offsets.back());
    for_each_item(count, [&](std::size_t list) {
        for (MeshOffset item = offsets[list]; item < offsets[list + 1]; ++item)
            items[item] = numbers[item + list + 1];
    });
    return {std::move(offsets), std::move(items)};
}

IndexLists take_legacy_cells(LegacyTokenizer& tokens, const std::string& what) {
    const std::size_t count = tokens.count(what);
    const std::size_t size = tokens.count(what);
    if (!tokens.take_keyword("offsets"))
        return lists_after_lengths(tokens.numbers<MeshIndex>("int", size, what), count, what);
    Buffer<MeshOffset> offsets = tokens.typed_numbers<MeshOffset>(count, 1, "OFFSETS");
    if (!tokens.take_keyword("connectivity"))
        throw Error("this file is cut short or damaged: `CONNECTIVITY` does not follow its `OFFSETS`");
    return {std::move(offsets), tokens.typed_numbers<MeshIndex>(size, 1, "CONNECTIVITY")};
}

}  // namespace

bool LegacyShape::take_section(LegacyTokenizer& tokens) {
    const LegacyTokenizer before = tokens;
    const std::string word = tokens.keyword();
    const std::string what = with_case_changed(as_utf8(word), true);
    if (word == "dimensions") {
        const std::vector<double> dimensions = tokens.plain_numbers(3, what);
        extent_ = GridExtent::of({0, dimensions[0] - 1, 0, dimensions[1] - 1, 0, dimensions[2] - 1});
    } else if (word == "extent") {
        extent_ = GridExtent::of(tokens.plain_numbers(6, what));
    } else if (word == "origin" || word == "spacing" || word == "aspect_ratio" || word == "direction") {
        frame_[word == "aspect_ratio" ? "spacing" : word] =
            tokens.plain_numbers(word == "direction" ? 9 : 3, what);
    } else if (word == "points") {
        const StoredArray numbers =
            StoredArray::of(tokens.typed_numbers<double>(tokens.count(what), 3, what));
        points_ = geometry::points_in_rows(numbers.bytes.view, 3);
    } else if (word == "x_coordinates" || word == "y_coordinates" || word == "z_coordinates") {
        const Buffer<double> along = tokens.typed_numbers<double>(tokens.count(what), 1, what);
        axes_.at(word[0] - 'x').assign(along.begin(), along.end());
    } else if (word == "cells" || std::ranges::count(poly_data_keywords, word) > 0) {
        cells_[word] = take_legacy_cells(tokens, what);
    } else if (word == "cell_types") {
        types_ = tokens.numbers<MeshIndex>("int", tokens.count(what), what);
    } else {
        tokens = before;
        return false;
    }
    return true;
}

IndexLists LegacyShape::lists_of(const std::string& keyword) const {
    return cells_.contains(keyword) ? cells_.at(keyword) : IndexLists();
}

std::vector<double> LegacyShape::frame_of(const std::string& keyword) const {
    return frame_.contains(keyword) ? frame_.at(keyword) : std::vector<double>();
}

geometry::SharedCells LegacyShape::cells(const std::string& type, double version) const {
    if (is_legacy_grid(type)) return extent_->mesh(type == "structured_points");
    if (type == "unstructured_grid") {
        geometry::SharedCells listed = listed_cells(types_, lists_of("cells"), lists_of("cells"));
        if (version < 5.1) renumber_old_hexahedra(listed);
        return listed;
    }
    geometry::CellRuns runs;
    for (std::size_t kind = 0; kind < poly_data_types.size(); ++kind)
        runs.add(poly_data_cells(poly_data_types.at(kind), lists_of(poly_data_keywords.at(kind))));
    return runs.finish();
}

bool LegacyShape::is_empty_grid(const std::string& type) const {
    return !type.empty() && is_legacy_grid(type) && extent_ && extent_->point_count() == 0;
}

CellMesh LegacyShape::mesh(const std::string& type, double version, bool has_values) const {
    const auto cut_short = [] { return Error("this file is cut short: it ends before its cells"); };
    const bool is_image = type == "structured_points";
    if (type.empty() || (is_legacy_grid(type) && !extent_) || (is_image && !has_values && frame_.size() < 2))
        throw cut_short();
    geometry::SharedCells lists = cells(type, version);
    // A file that is cut after its points is no cloud.
    if (!is_legacy_grid(type) && lists.types.empty() && !has_values && !(points_ && points_->points.empty()))
        throw cut_short();
    CellMesh shape{points_.value_or(PointSet())};
    if (is_image)
        shape = {
            ImageFrame::of(frame_of("origin"), frame_of("spacing"), frame_of("direction")).corners(*extent_)};
    if (type == "rectilinear_grid") shape = {rectilinear_points(*extent_, axes_)};
    geometry::set_shared_cells(shape, std::move(lists));
    return shape;
}

}  // namespace oscar::formats
