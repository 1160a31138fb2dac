// A volume's colour map and opacities as one pre-integrated table. It gives the mean over all the values
// between two samples, so that no step misses a thin peak, which is what would make rings.

#if defined(OSCAR_TRANSFER_TABLE) == defined(HWY_TARGET_TOGGLE)
#ifdef OSCAR_TRANSFER_TABLE
#undef OSCAR_TRANSFER_TABLE
#else
#define OSCAR_TRANSFER_TABLE
#endif

#include "renderers/tracing/lane_indices.hpp"
#include "renderers/volumes/lane_exponentials.hpp"
#include "stage/material.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {

/// False for NaN.
HWY_INLINE LaneMask are_numbers(const Floats& values) {
    return abs(values) >= 0;
}

/// What fills a stretch of a ray.
struct Medium {
    Vectors color;      ///< Multiplied by `extinction`.
    Floats extinction;  ///< Per unit of the geometry's length.
};

class TransferTable {
public:
    struct Sample {
        Floats place;  ///< In entries. NaN for a missing value.
        Floats entry;
        std::array<Floats, 4> own;  ///< The three colours and the extinction.
        std::array<Floats, 4> integral;

        Medium medium() const { return {{own[0], own[1], own[2]}, own[3]}; }
        LaneMask is_missing() const { return place != place; }
    };

    explicit TransferTable(const Material& material);

    HWY_INLINE Floats place_of(const Floats& value) const {
        const Floats scaled =
            is_logarithmic_ ? natural_log(max(value * log_scale_, 1e-30F)) : value - origin_;
        return choose(are_numbers(value), clamped(scaled * scale_ + offset_, -1e7F, 1e7F), value);
    }
    /// By how many colour ranges a value moves as it grows by 1.
    Floats slope_at(const Floats& value) const {
        const float slope = scale_ / entries_in_range_;
        return is_logarithmic_ ? slope / max(value, 1e-30F) : slope;
    }
    /// Whether nothing shows between two places, by a quick test that may say no.
    HWY_INLINE bool are_clear(const Floats& low, const Floats& high) const {
        return none_of(high >= visible_.x && low < visible_.y);
    }

    HWY_INLINE Sample sample(const Floats& place) const {
        Sample found{place, floor(clamped(place, 0, static_cast<float>(media_.size() - 1))), {}, {}};
        if (none_of(place >= visible_.x)) {
            for (int i = 0; i < 4; ++i) found.own[i] = found.integral[i] = 0;
            return found;
        }
        const Packet<std::uint32_t> indices = from_lanes(truncated(found.entry));
        const std::array<Floats, 4> own = gather_words(media_.data(), indices);
        const std::array<Floats, 4> before = gather_words(integrals_.data(), indices);
        for (int i = 0; i < 4; ++i) {
            found.own[i] = choose(found.is_missing(), 0, own[i]);
            found.integral[i] = before[i] + own[i] * (place - found.entry);
        }
        return found;
    }

    /// The mean of a stretch along which the value changes evenly. If one end is missing, half is empty.
    static HWY_INLINE Medium between(const Sample& front, const Sample& back) {
        const Floats change = back.place - front.place;
        const LaneMask are_apart = abs(change) >= 1 && front.entry != back.entry;
        const Floats per_change = 1 / choose(are_apart, change, 1);
        const auto mean = [&](int i) {
            return choose(are_apart, max((back.integral[i] - front.integral[i]) * per_change, 0),
                          (front.own[i] + back.own[i]) * 0.5F);
        };
        return {{mean(0), mean(1), mean(2)}, mean(3)};
    }

private:
    std::vector<glm::vec4> media_;      ///< For each entry. The first and last go on for ever.
    std::vector<glm::vec4> integrals_;  ///< The sum of the media before each entry.
    Vec2f visible_;                     ///< The places outside which all is clear.
    float entries_in_range_;
    bool is_logarithmic_;
    float log_scale_;
    float origin_;
    float scale_;
    float offset_;
};

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
