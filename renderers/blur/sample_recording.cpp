#include "renderers/blur/sample_recording.hpp"

HWY_BEFORE_NAMESPACE();
namespace oscar::renderers::HWY_NAMESPACE {
namespace {

void measure_bounds(SamplePatch& patch) {
    constexpr int count = 7;
    std::array<Floats, count> lows;
    std::array<Floats, count> highs;
    for (int i = 0; i < count; ++i) {
        lows[i] = far_away;
        highs[i] = -far_away;
    }
    for (const SamplePacket& packet : patch.packets) {
        const SampleKeys keys = SampleKeys::load(packet.keys.data());
        const std::array<Floats, count> values{packet.right(), packet.down(), packet.parallax(), keys.root(0),
                                               keys.root(1),   keys.root(2),  keys.alpha()};
        for (int i = 0; i < count; ++i) {
            lows[i] = choose(keys.are_empty(), lows[i], min(lows[i], values[i]));
            highs[i] = choose(keys.are_empty(), highs[i], max(highs[i], values[i]));
        }
    }
    for (int i = 0; i < 3; ++i) {
        patch.least_shift[i] = hmin(lows[i]) * shift_unit;
        patch.most_shift[i] = hmax(highs[i]) * shift_unit;
    }
    for (int i = 0; i < 4; ++i) {
        const float to_levels = i < 3 ? 255 / SampleKeys::max_root : 1;
        patch.darkest[i] = hmin(lows[3 + i]) * to_levels;
        patch.brightest[i] = hmax(highs[3 + i]) * to_levels;
    }
}

}  // namespace

TileRecorder::TileRecorder(SampleRecording& recording, int tile, glm::ivec2 first, glm::ivec2 end)
    : recording_(recording),
      tile_(recording.tiles[tile]),
      first_(first),
      size_(glm::max(end - first, 0)),
      stride_(size_.x + 2 * packet_size),
      depths_(static_cast<std::size_t>(stride_) * size_.y,
              SampleKeys::depth_bits(far_away,
                                     recording.motion_->background_softness(recording.shader_->sky))[0]),
      parallaxes_(depths_.size()),
      motions_(depths_.size()) {}

void TileRecorder::add(const Floats& xs, const Floats& ys, const Rays& rays, std::span<const Hits> layers,
                       const ShadedSamples& shaded) {
    const SampleMotion motion = recording_.motion_->of(*recording_.shader_, rays, layers);
    if (any_of(motion.bend > tile_.bend)) tile_.bend = hmax(clamped(motion.bend, 0, far_away));
    const Words words{SampleKeys::depth_bits(motion.distance, motion.softness), packed_shift(motion.parallax),
                      packed_shift(motion.down) | (packed_shift(motion.right) >> 16 & 0xFFFF)};
    const Ints columns = truncated(floor(xs)) - first_.x;
    const Ints rows = truncated(floor(ys)) - first_.y;
    if (columns[0] == columns[1]) {
        add_eights(columns, rows, words, shaded);
    } else {
        add_centres(columns, rows, words);
    }
}

void TileRecorder::add_centres(const Ints& columns, const Ints& rows, const Words& words) {
    const glm::ivec2 lead(columns[0], rows[0]);
    if (all_of(rows == lead.y && columns == lane_numbers() + lead.x)) {
        if (lead.y < 0 || lead.y >= size_.y || lead.x < -packet_size || lead.x >= size_.x) return;
        words.depths.store(&depths_[index_of(lead)]);
        words.parallaxes.store(&parallaxes_[index_of(lead)]);
        words.motions.store(&motions_[index_of(lead)]);
        return;
    }
    const std::array each{from_lanes(columns), from_lanes(rows), from_lanes(words.depths),
                          from_lanes(words.parallaxes), from_lanes(words.motions)};
    for (int lane = 0; lane < packet_size; ++lane) {
        const glm::ivec2 place(each[0][lane], each[1][lane]);
        if (!has(place)) continue;
        depths_[index_of(place)] = static_cast<std::int32_t>(each[2][lane]);
        parallaxes_[index_of(place)] = static_cast<std::int32_t>(each[3][lane]);
        motions_[index_of(place)] = static_cast<std::int32_t>(each[4][lane]);
    }
}

void TileRecorder::add_eights(const Ints& columns, const Ints& rows, const Words& words,
                              const ShadedSamples& shaded) {
    const Floats alpha = recording_.shader_->sky.is_transparent() ? shaded.coverage : 1;
    Packet<std::uint64_t> keys;
    const auto root = [](const Floats& light) { return sqrt(clamped(light, 0, 1)); };
    SampleKeys::of_roots({root(shaded.color.x), root(shaded.color.y), root(shaded.color.z), root(alpha)},
                         words.depths)
        .store(keys.data());
    const Packet<std::uint32_t> parallaxes = from_lanes(words.parallaxes);
    const Packet<std::uint32_t> motions = from_lanes(words.motions);
    for (int lane = 0; lane < packet_size; lane += pixel_samples) {
        const glm::ivec2 place(columns[lane], rows[lane]);
        if (!has(place) || std::exchange(depths_[index_of(place)], 0) == 0) continue;
        EdgePixel& edge = edges_.emplace_back(EdgePixel{place});
        std::copy_n(&keys[lane], pixel_samples, edge.keys.begin());
        std::copy_n(&parallaxes[lane], pixel_samples, edge.parallaxes.begin());
        std::copy_n(&motions[lane], pixel_samples, edge.motions.begin());
    }
}

void TileRecorder::pack_plain_pixels(const Image& image, glm::ivec2 corner) {
    const glm::ivec2 end = glm::min(corner + SamplePatch::side, size_);
    for (int y = corner.y; y < end.y; ++y) {
        for (int x = corner.x; x < end.x; x += packet_size) {
            const int index = index_of({x, y});
            const Ints depths = Ints::load(&depths_[index]);
            const LaneMask are_plain = depths != 0 && lane_numbers() < end.x - x;
            if (none_of(are_plain)) continue;
            const Channels roots = roots_of_pixels(load_pixels(image, first_.x + x, first_.y + y, end.x - x));
            SamplePacket& packet = tile_.packets.emplace_back();
            choose(are_plain, SampleKeys::of_roots(roots, depths), SampleKeys{0, 0})
                .store(packet.keys.data());
            packet.places = from_lanes(Ints::load(&parallaxes_[index]) |
                                       (lane_numbers() + (x - corner.x + ((y - corner.y) << 8))));
            packet.motions = from_lanes(Ints::load(&motions_[index]));
        }
    }
}

void TileRecorder::pack_edge_pixels(std::span<const EdgePixel* const> edges) {
    const std::size_t start = tile_.packets.size();
    const std::size_t count = (edges.size() + packet_size - 1) / packet_size;
    tile_.packets.resize(start + pixel_samples * count);
    for (std::size_t i = 0; i < edges.size(); ++i) {
        const EdgePixel& edge = *edges[i];
        const glm::uvec2 place = edge.place % SamplePatch::side;
        for (int number = 0; number < pixel_samples; ++number) {
            SamplePacket& packet = tile_.packets[start + number * count + i / packet_size];
            packet.keys[i % packet_size] = edge.keys[number];
            packet.places[i % packet_size] = edge.parallaxes[number] | place.y << 8U | place.x;
            packet.motions[i % packet_size] = edge.motions[number];
        }
    }
}

void TileRecorder::finish(const Image& image) {
    const glm::ivec2 counts = (size_ + SamplePatch::side - 1) / SamplePatch::side;
    std::vector<std::vector<const EdgePixel*>> edges(static_cast<std::size_t>(counts.x) * counts.y);
    for (const EdgePixel& edge : edges_)
        edges[edge.place.y / SamplePatch::side * counts.x + edge.place.x / SamplePatch::side].push_back(
            &edge);
    // Patches point into the packets, so those must never move.
    std::size_t room = edges.size() * SamplePatch::side * SamplePatch::side / packet_size;
    for (const auto& own : edges) room += (own.size() + packet_size - 1) / packet_size * pixel_samples;
    tile_.packets.reserve(room);
    for (int i = 0; i < counts.x * counts.y; ++i) {
        const glm::ivec2 corner = glm::ivec2(i % counts.x, i / counts.x) * SamplePatch::side;
        const std::size_t start = tile_.packets.size();
        pack_plain_pixels(image, corner);
        const std::size_t plain_count = tile_.packets.size() - start;
        pack_edge_pixels(edges[i]);
        tile_.patches.push_back({first_ + corner, std::span(tile_.packets).subspan(start), plain_count});
        measure_bounds(tile_.patches.back());
    }
}

}  // namespace oscar::renderers::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
