#include "frameclerk/frame_clerk.hpp"

#include <zstd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/archive.hpp"
#include "base/assert.hpp"

namespace oscar::frameclerk {

std::string packed_image(const Image& image) {
    constexpr int compression_level = 1;
    OSCAR_ASSERT(image.pixels.size() == image.row_bytes() * image.size.height,
                 "an image has all of its pixels");
    std::string entry = to_bytes(image.size);
    entry.resize(sizeof(Size) + ZSTD_compressBound(image.pixels.size()));
    const std::size_t packed = ZSTD_compress(&entry[sizeof(Size)], entry.size() - sizeof(Size),
                                             image.pixels.data(), image.pixels.size(), compression_level);
    entry.resize(sizeof(Size) + (ZSTD_isError(packed) == 0 ? packed : 0));
    return entry;
}

std::optional<Image> unpacked_image(std::string_view bytes) {
    Image image(from_bytes<Size>(bytes));
    const std::string_view packed = bytes.substr(sizeof(Size));
    const std::size_t unpacked =
        ZSTD_decompress(image.pixels.data(), image.pixels.size(), packed.data(), packed.size());
    return unpacked == image.pixels.size() ? std::optional(std::move(image)) : std::nullopt;
}

FrameClerk::FrameClerk(const std::string& cache, Notices& notices)
    : shelves_(cache, notices), notices_(notices) {
    for (const CacheEntry& entry :
         cache.empty() ? std::vector<CacheEntry>() : entries_in_section(cache, cache_section::archives))
        add_archive(archive_of(cache, entry.key));
}

void FrameClerk::add_archive(const std::string& archive) {
    Shelves& shelves = archives_.try_emplace(archive, archive, notices_).first->second;
    shelves.frames.stop_writing();
    shelves.segments.stop_writing();
}

std::optional<std::string> FrameClerk::find_on(KeyedStore Shelves::* shelf, const Digest& key) const {
    std::optional<std::string> entry = (shelves_.*shelf).find(key);
    for (const auto& [folder, archive] : archives_) {
        if (!entry) entry = (archive.*shelf).find(key);
    }
    return entry;
}

bool FrameClerk::has_on(KeyedStore Shelves::* shelf, const Digest& key) const {
    return (shelves_.*shelf).has(key) || std::ranges::any_of(archives_, [&](const auto& archive) {
               return (archive.second.*shelf).has(key);
           });
}

std::optional<Image> FrameClerk::find(const Digest& key) const {
    const std::optional<std::string> entry = find_on(&Shelves::frames, key);
    return entry ? unpacked_image(*entry) : std::nullopt;
}

bool FrameClerk::has(const Digest& key) const {
    return has_on(&Shelves::frames, key);
}

void FrameClerk::keep(const Digest& key, const Image& image) {
    if (shelves_.frames.is_writable()) keep_packed(key, packed_image(image));
}

void FrameClerk::keep_packed(const Digest& key, std::string_view packed) {
    OSCAR_ASSERT(key != Digest(), "a picture is kept under a key that has been worked out");
    shelves_.frames.store(key, packed);
}

std::optional<std::string> FrameClerk::find_segment(const Digest& key) const {
    return find_on(&Shelves::segments, key);
}

std::vector<std::size_t> FrameClerk::missing_from(const FilmRecord& film) const {
    std::vector<std::size_t> missing;
    std::set<Digest> seen;
    std::size_t index = 0;
    for (const FilmRecord::EncodedSegment& segment : film.segments) {
        const bool is_encoded = segment.key && has_on(&Shelves::segments, *segment.key);
        for (; index < film.pictures.size() && film.pictures[index].frame < segment.first + segment.count;
             ++index) {
            const Digest key = film.pictures[index].key;
            if (!has(key) && !is_encoded && seen.insert(key).second) missing.push_back(index);
        }
    }
    OSCAR_ASSERT(index == film.pictures.size(), "every picture lies in a stretch");
    return missing;
}

}  // namespace oscar::frameclerk
