// Items on an even 3D grid, read at a position in each lane. Positions count items along each axis, and those
// beyond the grid are moved onto it, so every read is safe.

#if defined(OSCAR_LATTICE) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_LATTICE
#undef OSCAR_LATTICE
#else
#define OSCAR_LATTICE
#endif

#include "renderers/tracing/lane_indices.hpp"
#include "stage/data/shared_array.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// The eight items round a position, with x changing fastest, and where it lies between them.
struct LatticeCell {
    /// Interpolates the numbers that `decode` makes of the corners.
    HWY_INLINE Floats mixed(const auto& decode) const {
        std::array<Floats, 4> rows;
        for (int i = 0; i < 4; ++i) {
            const Floats left = decode(corners[2 * i]);
            rows[i] = left + (decode(corners[2 * i + 1]) - left) * fraction.x;
        }
        const Floats front = rows[0] + (rows[1] - rows[0]) * fraction.y;
        return front + (rows[2] + (rows[3] - rows[2]) * fraction.y - front) * fraction.z;
    }

    std::array<Floats, 8> corners;
    Vectors fraction;
};

inline Vectors floor(const Vectors& vectors) {
    return {floor(vectors.x), floor(vectors.y), floor(vectors.z)};
}
inline Vectors clamped(const Vectors& vectors, const Vec3f& low, const Vec3f& high) {
    return {clamped(vectors.x, low.x, high.x), clamped(vectors.y, low.y, high.y),
            clamped(vectors.z, low.z, high.z)};
}

template <class Item>
struct Lattice {
    std::size_t row() const { return counts.x; }
    std::size_t slice() const { return row() * counts.y; }
    std::size_t index_of(int x, int y, int z) const { return x + y * row() + z * slice(); }
    /// `node` holds whole numbers.
    HWY_INLINE Ints index_of(const Vectors& node) const {
        return truncated(node.x) + (truncated(node.y) + truncated(node.z) * counts.y) * counts.x;
    }

    /// The lattice must have two items each way. Those that lie `ahead` items on are fetched into the cache.
    HWY_INLINE LatticeCell cell_at(const Vectors& position, std::ptrdiff_t ahead = 0) const {
        const Vectors inside = clamped(position, Vec3f(0), Vec3f(counts - 1));
        const Vectors first = min(floor(inside), Vec3f(counts - 2));
        const Rows rows(*this, index_of(first), row() + slice());
        for (int lane = 0; lane < packet_size && ahead != 0; lane += 3) {
            // An index below 0 wraps round to a huge one.
            const std::size_t index = rows.firsts[lane] + ahead + lane % 2 * slice();
            __builtin_prefetch(items.data() + std::min(index, items.size() - 1));
        }
        LatticeCell cell;
        cell.fraction = inside - first;
        HWY_UNROLL(4)
        for (std::size_t i = 0; i < 4; ++i) {
            const std::array<Floats, 4> words = rows.at(i % 2 * row() + i / 2 * slice());
            cell.corners[2 * i] = words[0];
            cell.corners[2 * i + 1] = words[1];
        }
        return cell;
    }
    HWY_INLINE Floats interpolated(const Vectors& position, std::ptrdiff_t ahead = 0) const {
        return cell_at(position, ahead).mixed([](const Floats& corner) { return corner; });
    }
    /// The word that starts at the item which a position is rounded down to.
    HWY_INLINE Floats word_at(const Vectors& position) const {
        return Rows(*this, index_of(clamped(position, Vec3f(0), Vec3f(counts - 1))), 0).at(0)[0];
    }

    /// The gradient of a quadratic B-spline through what `decode` makes of the items. Unlike that of
    /// trilinear interpolation it is continuous, so cells do not show. It needs three items each way.
    HWY_INLINE Vectors gradient(const Vectors& position, const auto& decode) const {
        const Vectors middle = clamped(floor(position + Vec3f(0.5F)), Vec3f(1), Vec3f(counts - 2));
        const Vectors offset = clamped(position - middle, Vec3f(-1), Vec3f(1));
        const Rows rows(*this, index_of(middle - Vec3f(1)), 2 * (row() + slice()));
        std::array<Vectors, 3> slices;  // the slopes along x and y, and the value
        for (std::size_t z = 0; z < 3; ++z) {
            std::array<Spline, 3> lines;
            for (std::size_t y = 0; y < 3; ++y) {
                const std::array<Floats, 4> words = rows.at(y * row() + z * slice());
                lines[y] = spline(decode(words[0]), decode(words[1]), decode(words[2]), offset.x);
            }
            const Spline across = spline(lines[0].value, lines[1].value, lines[2].value, offset.y);
            slices[z] = {spline(lines[0].slope, lines[1].slope, lines[2].slope, offset.y).value, across.slope,
                         across.value};
        }
        return {spline(slices[0].x, slices[1].x, slices[2].x, offset.z).value,
                spline(slices[0].y, slices[1].y, slices[2].y, offset.z).value,
                spline(slices[0].z, slices[1].z, slices[2].z, offset.z).slope};
    }

    glm::ivec3 counts;
    SharedArray<Item> items;

private:
    struct Spline {
        Floats value;
        Floats slope;
    };
    static HWY_INLINE Spline spline(const Floats& before, const Floats& own, const Floats& after,
                                    const Floats& offset) {
        const Floats slope = (after - before) * 0.5F;
        const Floats bend = (after - own) + (before - own);
        return {own + slope * offset + bend * (0.125F + 0.5F * offset * offset), slope + bend * offset};
    }

    /// Reads four words at a time, from up to `reach` items after an index in each lane.
    struct Rows {
        HWY_INLINE Rows(const Lattice& lattice, const Ints& indices, std::size_t reach)
            : items(lattice.items.data(), lattice.items.size()),
              firsts(from_lanes(indices)),
              is_near_end(any_of(indices > static_cast<int>(items.size() - reach) - items_in_a_load)) {}

        HWY_INLINE std::array<Floats, 4> at(std::size_t offset) const {
            if (!is_near_end) [[likely]]
                return gather_words(items.data() + offset, firsts);
            std::array<Item, packet_size * items_in_a_load> copies;
            Packet<std::uint32_t> places;
            copy_rows(offset, copies, places);
            return gather_words(copies.data(), places);
        }
        HWY_NOINLINE void copy_rows(std::size_t offset, std::span<Item> copies,
                                    Packet<std::uint32_t>& places) const {
            for (int lane = 0; lane < packet_size; ++lane) {
                places[lane] = lane * items_in_a_load;
                for (int i = 0; i < items_in_a_load; ++i)
                    copies[places[lane] + i] = items[std::min(firsts[lane] + offset + i, items.size() - 1)];
            }
        }

        static constexpr int items_in_a_load = 16 / sizeof(Item);
        std::span<const Item> items;
        Packet<std::uint32_t> firsts;
        bool is_near_end;
    };
};

/// A field's values. Continuous ones lie at whole positions, and a label fills the cell after its own.
struct Voxels : Lattice<float> {
    glm::ivec3 cells() const { return are_labels ? counts : counts - 1; }
    /// The same field with each cell cut into so many along each axis.
    Voxels refined(const glm::ivec3& factors) const;

    bool are_labels = false;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
