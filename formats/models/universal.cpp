#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "formats/models/model_formats.hpp"
#include "formats/models/universal_file.hpp"
#include "geometry/modelling/polygons.hpp"

namespace oscar::formats {
namespace {

using Face = std::vector<std::uint32_t>;
using Element = UniversalFile::Element;

/// The faces of a solid element, as indices of its nodes in order round each face, with mid-side nodes
/// between the corners. Empty unless the element is a known solid.
const std::vector<Face>& faces_of_solid(const Element& element) {
    static const std::map<std::size_t, std::vector<Face>> by_node_count{
        {4, {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}},
        {5, {{0, 3, 2, 1}, {0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}}},
        {6, {{0, 2, 1}, {3, 4, 5}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}}},
        {8, {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}}},
        {10, {{0, 5, 4, 3, 2, 1}, {0, 1, 2, 7, 9, 6}, {2, 3, 4, 8, 9, 7}, {4, 5, 0, 6, 9, 8}}},
        {13,
         {{0, 7, 6, 5, 4, 3, 2, 1},
          {0, 1, 2, 9, 12, 8},
          {2, 3, 4, 10, 12, 9},
          {4, 5, 6, 11, 12, 10},
          {6, 7, 0, 8, 12, 11}}},
        {15,
         {{0, 5, 4, 3, 2, 1},
          {9, 10, 11, 12, 13, 14},
          {0, 1, 2, 7, 11, 10, 9, 6},
          {2, 3, 4, 8, 13, 12, 11, 7},
          {4, 5, 0, 6, 9, 14, 13, 8}}},
        {20,
         {{0, 7, 6, 5, 4, 3, 2, 1},
          {12, 13, 14, 15, 16, 17, 18, 19},
          {0, 1, 2, 9, 14, 13, 12, 8},
          {2, 3, 4, 10, 16, 15, 14, 9},
          {4, 5, 6, 11, 18, 17, 16, 10},
          {6, 7, 0, 8, 12, 19, 18, 11}}}};
    static const std::vector<Face> none;
    const bool is_solid = (element.type >= 101 && element.type <= 119) || element.type == 312;
    const auto found = by_node_count.find(element.nodes.size());
    return is_solid && found != by_node_count.end() ? found->second : none;
}

class UniversalBuilder {
public:
    explicit UniversalBuilder(const ModelFile& file) : file_(file), mesh_(UniversalFile::read(file)) {
        for (const auto& [id, position] : mesh_.nodes) {
            index_by_id_[id] = all_.points.size();
            all_.points.push_back(position);
            model_.numbered_points.emplace_back(position, id);
        }
        model_.info.points = mesh_.nodes.size();
        model_.info.cells = mesh_.elements.size();
        if (mesh_.has_results) model_.note(file, "its results and measurements are left out");
        if (mesh_.has_spherical_nodes)
            model_.warn(
                Diagnostic("spherical axes are left out, so nodes that are given in them may be misplaced")
                    .in_file(file_.path));
    }

    ModelData build() {
        std::map<std::int64_t, const Element*> by_id;
        for (const Element& element : mesh_.elements) by_id[element.id] = &element;
        std::set<const Element*> assigned;
        // Groups may overlap. Each element goes to the part of the smallest group that contains it.
        std::ranges::stable_sort(mesh_.groups, {},
                                 [](const UniversalFile::Group& group) { return group.elements.size(); });
        for (const UniversalFile::Group& group : mesh_.groups) {
            std::vector<const Element*> members;
            for (const std::int64_t id : group.elements) {
                if (!by_id.contains(id))
                    throw Error(fmt::format("the group \"{}\" has the element {}, which the file lacks",
                                            group.name, id));
                members.push_back(by_id[id]);
            }
            std::vector<const Element*> exclusive = members;
            std::erase_if(exclusive,
                          [&](const Element* element) { return !assigned.insert(element).second; });
            if (!exclusive.empty()) add_elements({group.name}, exclusive);
            if (exclusive != members)
                add_elements({.name = group.name, .is_hidden_by_default = true}, members);
            if (members.empty()) add_points({.name = group.name, .is_hidden_by_default = true}, group.nodes);
        }
        std::vector<const Element*> rest;
        for (const std::vector<Element>* list : {&mesh_.elements, &mesh_.trace_lines}) {
            for (const Element& element : *list) {
                if (!assigned.contains(&element)) rest.push_back(&element);
            }
        }
        add_elements({}, rest);
        if (rest.empty() && assigned.empty()) model_.add_mesh(model_.add_node({}), {all_});
        return std::move(model_);
    }

private:
    std::uint32_t index_of(std::int64_t id, std::uint64_t line) const {
        const auto found = index_by_id_.find(id);
        if (found == index_by_id_.end())
            throw Error(fmt::format("there is no node {}", id))
                .at(Location{.file = file_.path, .line = line});
        return found->second;
    }

    void add_points(const ModelNode& node, const std::vector<std::int64_t>& ids) {
        geometry::Facets points;
        for (const std::int64_t id : ids) points.points.push_back(all_.points[index_of(id, 0)]);
        model_.add_mesh(model_.add_node(node), {std::move(points)});
    }

    /// A face with mid-side nodes is split at them, so that it follows the curved element.
    void add_element_face(const Face& face, bool has_side_nodes) {
        std::vector<geometry::FaceCorner> corners;
        for (std::size_t i = has_side_nodes ? 1 : 0; i < face.size(); i += has_side_nodes ? 2 : 1) {
            corners.push_back({face[i]});
            if (has_side_nodes)
                all_.triangles.push_back({face[i], face[(i + 1) % face.size()], face[(i + 2) % face.size()]});
        }
        geometry::add_face(all_, corners);
    }

    void add_elements(const ModelNode& node, const std::vector<const Element*>& elements) {
        std::map<Face, Face> boundary;  // by their sorted nodes
        geometry::Facets beams;
        for (const Element* element : elements) {
            Face nodes;
            for (const std::int64_t id : element->nodes) nodes.push_back(index_of(id, element->line));
            const std::vector<Face>& sides = faces_of_solid(*element);
            for (Face face : sides) {
                for (std::uint32_t& corner : face) corner = nodes[corner];
                Face key = face;
                std::ranges::sort(key);
                if (boundary.erase(key) == 0) boundary[key] = face;
            }
            if (element->type >= 41 && element->type <= 96) {
                add_element_face(nodes, nodes.size() == 6 || nodes.size() == 8);
            } else if (sides.empty() && (element->type < 41 || (element->type > 119 && nodes.size() == 2))) {
                for (std::size_t i = 1; i < nodes.size(); ++i)
                    beams.lines.push_back({nodes[i - 1], nodes[i]});
            } else if (sides.empty() && nodes.size() == 1) {
                model_.note(file_, "elements of one node, such as masses, are left out");
            } else if (sides.empty()) {
                model_.warn(Diagnostic(fmt::format("elements of type {} are left out", element->type))
                                .at(Location{.file = file_.path, .line = element->line}));
            }
        }
        for (const auto& [key, face] : boundary) add_element_face(face, face.size() > 4);
        const int added = model_.add_node(node);
        for (geometry::Facets part_facets :
             {geometry::Facets{.triangles = std::exchange(all_.triangles, {})}, beams}) {
            copy_used_points(part_facets, all_.points);
            model_.add_mesh(added, {std::move(part_facets)});
        }
    }

    const ModelFile& file_;
    UniversalFile mesh_;
    std::map<std::int64_t, std::uint32_t> index_by_id_;
    geometry::Facets all_;
    ModelData model_{{.format = "universal file", .up = "z"}};
};

}  // namespace

ModelData read_universal(const ModelFile& file) {
    return UniversalBuilder(file).build();
}

}  // namespace oscar::formats
