#include "frameclerk/film_record.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/archive.hpp"
#include "base/cache_room.hpp"
#include "base/hash_pieces.hpp"
#include "base/notices.hpp"

namespace oscar {

static_assert(std::has_unique_object_representations_v<FilmRecord::Picture>, "it is stored without padding");

Digest FilmRecord::id() const {
    return hash_of(script, output);
}

bool FilmRecord::has_pictures_of(const FilmRecord& other) const {
    if (pictures.size() != other.pictures.size()) return false;
    return std::ranges::all_of(std::views::iota(std::size_t{0}, pictures.size()), [&](std::size_t place) {
        return pictures[place].key == other.pictures[place].key;
    });
}

std::size_t FilmRecord::first_picture_of(std::int64_t frame) const {
    const auto places = std::views::iota(std::int64_t{0}, static_cast<std::int64_t>(pictures.size()));
    return std::ranges::partition_point(places,
                                        [&](std::size_t place) { return pictures[place].frame < frame; }) -
           places.begin();
}

std::string FilmRecord::piece(std::size_t number) const {
    if (number == 0)
        return to_bytes(version, script, output, script_hash, size, fps, frames, is_recorded,
                        std::uint64_t{pictures.size()});
    if (number <= pictures.piece_count()) return pictures.piece(number - 1);
    return number == pictures.piece_count() + 1 ? to_bytes(stretches, names, choices) : "";
}

Digest FilmRecord::hash() const {
    return hash_pieces([this](std::size_t number) { return piece(number); });
}

void FilmRecord::keep_in(KeyedStore& records) const {
    records.keep_pieces(id(), [this](std::size_t number) { return piece(number); });
}

std::optional<FilmRecord> FilmRecord::from(const std::shared_ptr<File>& entry) {
    constexpr std::uint64_t longest_head = 1 << 16;  // two paths and a few numbers
    const std::string head = entry ? entry->read(KeyedStore::header_size, longest_head) : "";
    if (head.empty() || from_bytes<std::uint32_t>(head) != version) return std::nullopt;
    FilmRecord film;
    std::uint64_t count = 0;
    ArchiveReader{std::string_view(head).substr(sizeof version)}(film.script, film.output, film.script_hash,
                                                                 film.size, film.fps, film.frames,
                                                                 film.is_recorded, count);
    const std::uint64_t start = KeyedStore::header_size + film.piece(0).size();
    if (count > (entry->size() - start) / sizeof(Picture)) throw Error("the stored data ends too early");
    film.pictures = {entry, start, count};
    const std::uint64_t end = start + count * sizeof(Picture);
    ArchiveReader{entry->read(end, entry->size() - end)}(film.stretches, film.names, film.choices);
    return film;
}

std::vector<Digest> films_in(const std::string& cache) {
    std::vector<CacheEntry> entries = entries_on(cache, shelf::films);
    std::ranges::sort(entries, std::greater(), &CacheEntry::used_ns);
    std::vector<Digest> ids(entries.size());
    std::ranges::transform(entries, ids.begin(), &CacheEntry::key);
    return ids;
}

std::optional<FilmRecord> film_in(const std::string& cache, const Digest& id) {
    Notices unheard([](const std::string&) {});
    std::shared_ptr<File> file;
    open_entry(KeyedStore(cache, shelf::films, unheard).path_of(id), id, file);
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
    for (const CacheEntry& entry : entries_on(cache, shelf::archives)) {
        const std::string archive = seen.contains(entry.key) ? "" : archive_of(cache, entry.key);
        if (archive.empty()) continue;
        if (const std::optional<FilmRecord> film = film_in(archive, entry.key)) visit(*film);
    }
}

std::string archive_of(const std::string& cache, const Digest& film) {
    Notices unheard([](const std::string&) {});
    return KeyedStore(cache, shelf::archives, unheard).find(film).value_or("");
}

}  // namespace oscar
