#pragma once

#include <functional>
#include <map>

#include "base/hash.hpp"
#include "stage/data/geometry.hpp"
#include "stage/recipe.hpp"

namespace oscar {

/// What the operations before one give at any time of the run.
struct History {
    double now = 0;
    std::vector<double> times;  ///< Of the steps, up to the first that is not before `now`.
    std::function<GeometryPtr(double time)> at;
    std::function<Digest(double time)> key_at;
};

/// What an operation that prepares steps has made of two others. Each gives null while that very step is
/// being prepared.
struct Precedents {
    std::function<GeometryPtr()> first;      ///< The first step of the run that is not empty.
    std::function<GeometryPtr()> reference;  ///< The one that the recipe names.
    std::function<History()> history;        ///< For the operation named `looks_back`.
};

/// All but `cell` get only geometry that has points. It is called from any thread.
using OperationFunction = Geometry (*)(const Operation& operation, Geometry geometry,
                                       const Precedents& precedents);
using OperationTable = std::map<std::string, OperationFunction>;

/// Those that any recipe may name. Liaisons add their own. After `;` come the numbers.
///   keep                          what has been made so far is cached, for other recipes that start alike
///   color    field                puts that field first, as one number for each point or triangle
///   sort     field, kinds...      the same for a field of kinds: each becomes its place among the words
///   spheres  ; radius
///   smooth   ; crease angle       adds normals
///   plain                         drops a model's own colours and texture
///   texture  path; repeats        see FileShapes; the store itself does this one
///   displace                      see geometry/surface/displacement.hpp; the store does this one too
///   uvs                           makes sure that triangles have texture coordinates
///   wireframe     ; radius        with any word, the lines of its net
///   arrows   field; scale, radius
///   cell     ; radius             the edges of the simulation's box
OperationTable common_operations();

/// An error if the step has no such field.
Field field_in(const Geometry& geometry, const std::string& name);
/// Puts a field first under a name of its own, as the one that a colour map shows.
Geometry showing(Geometry geometry, std::vector<float> values, bool on_cells, bool are_kinds);
/// The one operation whose result depends on all the steps so far.
inline constexpr const char* looks_back = "tracers";
inline constexpr const char* shown_values = "shown values";
inline constexpr const char* shown_kinds = "shown kinds";

}  // namespace oscar
