#pragma once

// Cuts one linear piece of a cell, knowing only its faces. How a face is cut depends on that face alone, so
// the cuts of neighbouring cells meet.

#include <functional>

#include "geometry/cuts/sides.hpp"
#include "geometry/meshes/cell_shapes.hpp"

namespace oscar::geometry {

/// The place where an edge is cut. If its ends are equal, it stands for that point itself.
struct CutEdge {
    MeshIndex below;
    MeshIndex above;

    bool operator==(const CutEdge&) const = default;
};

/// Short lists, end to end in one array.
template <class T>
class LoopList {
public:
    std::size_t size() const { return starts_.size() - 1; }
    std::span<const T> operator[](std::size_t loop) const {
        return {items_.data() + starts_[loop], items_.data() + starts_[loop + 1]};
    }
    const std::vector<T>& items() const { return items_; }
    /// The items that have been added since the last loop was closed.
    std::span<T> open_loop() { return std::span(items_).subspan(starts_.back()); }

    void add(const T& item) { items_.push_back(item); }
    /// Ends a loop. It loses any item that repeats the one before, and is dropped if too few are left.
    void close(std::size_t min_size = 1) {
        items_.erase(std::unique(items_.begin() + starts_.back(), items_.end()), items_.end());
        if (open_loop().size() > 1 && items_.back() == items_[starts_.back()]) items_.pop_back();
        if (open_loop().size() < min_size) return items_.resize(starts_.back());
        starts_.push_back(items_.size());
    }
    void clear() {
        items_.clear();
        starts_.resize(1);
    }

private:
    std::vector<T> items_;
    std::vector<std::size_t> starts_{0};
};

/// The corners round each face of a solid, or round a polygon, or the ends of a line, or a lone point.
using PieceFaces = LoopList<MeshIndex>;

/// Lists the linear pieces of a mesh's cells, for one thread.
class CellPieces {
public:
    explicit CellPieces(const Connectivity& mesh) : mesh_(mesh) {}

    void for_each(std::size_t cell, CornerList nodes, const std::function<void(const PieceFaces&)>& visit);

private:
    void add_face(CornerList corners);

    const Connectivity& mesh_;
    CellShapes shapes_;
    PieceFaces faces_;
};

/// How far along its edge a cut lies, from the end that is below.
double cut_weight(const CutEdge& edge, const HeightAt& height_at);

class PieceCutter {
public:
    /// A line across a face. It runs as the outline of the face's part below does.
    using Segment = std::array<CutEdge, 2>;

    /// The arguments must outlive it.
    PieceCutter(const CellMesh& mesh, const Sides& sides) : mesh_(mesh), sides_(sides) {}

    /// Cuts a solid or a polygon, and sets `segments` and `parts_below`.
    void cut(const PieceFaces& faces);
    const std::vector<Segment>& segments() const { return segments_; }
    /// What is left of the faces.
    const LoopList<CutEdge>& parts_below() const { return parts_below_; }
    /// Joins the segments into loops, wound so that with `parts_below` they close a solid.
    const LoopList<CutEdge>& lids();
    /// The same loops, wound to face what is below, however the piece's faces are wound.
    const LoopList<CutEdge>& contours();

private:
    bool is_below(MeshIndex point) const { return sides_.of_points[point] == Sides::below; }
    void cut_face(CornerList face);
    bool falls_apart(std::size_t corner_count) const;
    void join_segments(bool faces_below);
    bool faces_above(std::span<const CutEdge> loop) const;

    const CellMesh& mesh_;
    const Sides& sides_;
    std::vector<CutEdge> crossings_;  ///< Round the present face, from one that leads below.
    std::vector<Segment> segments_;
    LoopList<CutEdge> parts_below_;
    LoopList<CutEdge> loops_;
};

}  // namespace oscar::geometry
