// Collects the few paths that are left in each of many packets, until they fill one again.

#if defined(OSCAR_PATH_QUEUE) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_PATH_QUEUE
#undef OSCAR_PATH_QUEUE
#else
#define OSCAR_PATH_QUEUE
#endif

#include "renderers/pathtracer/paths.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

class PathQueue {
public:
    bool empty() const { return count_ == 0; }
    bool fills_a_packet() const { return count_ >= packet_size; }

    /// Takes the live paths, without their results. Call it only while the queue fills no packet.
    void push(Paths& paths) {
        const LaneMask live = paths.rays.live();
        if (none_of(live)) return;
        Packer packer{rows_.data(), count_, live};
        paths.fields(packer);
        count_ += std::popcount(bits_of(live));
    }

    Paths pop() {
        const int taken = std::min(count_, packet_size);
        count_ -= taken;
        Paths paths;
        Unpacker unpacker{rows_.data(), count_};
        paths.fields(unpacker);
        const LaneMask live = lane_numbers() < taken;
        paths.rays.far = choose(live, paths.rays.far, -1);
        paths.hits.instance_id = from_lanes(choose(live, to_lanes(paths.hits.instance_id.data()), -1));
        return paths;
    }

private:
    /// One number of each path, for a packet on top of one that is not full.
    using Row = std::array<float, std::size_t{2} * packet_size>;
    /// More than the fields need, since they are only a part of the paths.
    static constexpr std::size_t max_rows = sizeof(Paths) / sizeof(Floats);

    struct Packer {
        HWY_INLINE void operator()(const auto&... fields) { (pack(fields), ...); }
        HWY_INLINE void pack(const Floats& numbers) {
            float* end = (row++)->data() + start;
            for (int i = 0; i < packet_parts; ++i) {
                hn::StoreU(hn::Compress(numbers.part[i], live.part[i]), FloatTag(), end);
                end += hn::CountTrue(FloatTag(), live.part[i]);
            }
        }
        HWY_INLINE void pack(const Ints& numbers) { pack(from_bits(numbers)); }
        HWY_INLINE void pack(const Vectors& vectors) { (*this)(vectors.x, vectors.y, vectors.z); }
        template <class T>
        HWY_INLINE void pack(const Packet<T>& numbers) {
            pack(to_lanes(numbers.data()));
        }

        Row* row;
        int start;
        LaneMask live;
    };

    struct Unpacker {
        HWY_INLINE void operator()(auto&... fields) { (unpack(fields), ...); }
        HWY_INLINE Floats next() { return to_lanes((row++)->data() + start); }
        HWY_INLINE void unpack(Floats& numbers) { numbers = next(); }
        HWY_INLINE void unpack(Ints& numbers) { numbers = to_bits(next()); }
        HWY_INLINE void unpack(Vectors& vectors) { (*this)(vectors.x, vectors.y, vectors.z); }
        HWY_INLINE void unpack(Packet<float>& numbers) { numbers = from_lanes(next()); }
        HWY_INLINE void unpack(Packet<std::uint32_t>& numbers) { numbers = from_lanes(to_bits(next())); }

        const Row* row;
        int start;
    };

    std::array<Row, max_rows> rows_{};
    int count_ = 0;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
