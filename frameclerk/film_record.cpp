#include "frameclerk/film_record.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/archive.hpp"
#include "base/cache_pruning.hpp"
#include "base/hash_chunks.hpp"
#include "base/notices.hpp"

namespace oscar::frameclerk {

static_assert(std::has_unique_object_representations_v<FilmRecord::Picture>, "it is stored without padding");

Digest FilmRecord::id() const {
    return hash_of(script, output);
}

bool FilmRecord::has_pictures_of(const FilmRecord& other) const {
    if (pictures.size() != other.pictures.size()) return false;
    return std::ranges::all_of(std::views::iota(std::size_t{0}, pictures.size()), [&](std::size_t index) {
        return pictures[index].key == other.pictures[index].key;
    });
}

std::size_t FilmRecord::first_picture_of(std::int64_t frame) const {
    const auto indexes = std::views::iota(std::int64_t{0}, static_cast<std::int64_t>(pictures.size()));
    return std::ranges::partition_point(indexes,
                                        [&](std::size_t index) { return pictures[index].frame < frame; }) -
           indexes.begin();
}

std::string FilmRecord::chunk(std::size_t number) const {
    if (number == 0)
        return to_bytes(version, script, output, script_hash, size, fps, frames, is_recorded,
                        std::uint64_t{pictures.size()});
    if (number <= pictures.chunk_count()) return pictures.chunk(number - 1);
    return number == pictures.chunk_count() + 1 ? to_bytes(segments, names, auto_fit) : "";
}

Digest FilmRecord::hash() const {
    return hash_chunks([this](std::size_t number) { return chunk(number); });
}

void FilmRecord::store_in(KeyedStore& records) const {
    records.store_chunks(id(), [this](std::size_t number) { return chunk(number); });
}

std::optional<FilmRecord> FilmRecord::from(const std::shared_ptr<File>& entry) {
    constexpr std::uint64_t max_header_size = 1 << 16;  // two paths and a few numbers
    const std::string head = entry ? entry->read(KeyedStore::header_size, max_header_size) : "";
    if (head.empty() || from_bytes<std::uint32_t>(head) != version) return std::nullopt;
    FilmRecord film;
    std::uint64_t count = 0;
    ArchiveReader{std::string_view(head).substr(sizeof version)}(film.script, film.output, film.script_hash,
                                                                 film.size, film.fps, film.frames,
                                                                 film.is_recorded, count);
    const std::uint64_t start = KeyedStore::header_size + film.chunk(0).size();
    if (count > (entry->size() - start) / sizeof(Picture)) throw Error("the stored data ends too early");
    film.pictures = {entry, start, count};
    const std::uint64_t end = start + count * sizeof(Picture);
    ArchiveReader{entry->read(end, entry->size() - end)}(film.segments, film.names, film.auto_fit);
    return film;
}

std::vector<Digest> films_in(const std::string& cache) {
    std::vector<CacheEntry> entries = entries_in_section(cache, cache_section::films);
    std::ranges::sort(entries, std::greater(), &CacheEntry::used_ns);
    std::vector<Digest> ids(entries.size());
    std::ranges::transform(entries, ids.begin(), &CacheEntry::key);
    return ids;
}

std::optional<FilmRecord> film_in(const std::string& cache, const Digest& id) {
    Notices silent_notices;
    std::shared_ptr<File> file;
    open_entry(KeyedStore(cache, cache_section::films, silent_notices).path_of(id), id, file);
    return FilmRecord::from(file);
}

void for_each_film(const std::string& cache, const FilmVisitor& visit) {
    for (const Digest& id : films_in(cache)) {
        if (const std::optional<FilmRecord> film = film_in(cache, id)) visit(*film);
    }
}

void for_each_known_film(const std::string& cache, const FilmVisitor& visit) {
    std::set<Digest> seen;
    for_each_film(cache, [&](const FilmRecord& film) {
        seen.insert(film.id());
        visit(film);
    });
    for (const CacheEntry& entry : entries_in_section(cache, cache_section::archives)) {
        const std::string archive = seen.contains(entry.key) ? "" : archive_of(cache, entry.key);
        if (archive.empty()) continue;
        if (const std::optional<FilmRecord> film = film_in(archive, entry.key)) visit(*film);
    }
}

std::string archive_of(const std::string& cache, const Digest& film) {
    Notices silent_notices;
    return KeyedStore(cache, cache_section::archives, silent_notices).find(film).value_or("");
}

}  // namespace oscar::frameclerk
