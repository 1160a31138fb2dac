#include "frameclerk/film_record.hpp"

#include <algorithm>

#include "base/archive.hpp"
#include "base/cache_room.hpp"
#include "base/notices.hpp"

namespace oscar {

Digest FilmRecord::id() const {
    return hash_of(script, output);
}

bool FilmRecord::has_pictures_of(const FilmRecord& other) const {
    return std::ranges::equal(pictures, other.pictures, {}, &Picture::key, &Picture::key);
}

std::string FilmRecord::bytes() const {
    return to_bytes(version, *this);
}

std::optional<FilmRecord> FilmRecord::from(std::string_view bytes) {
    if (bytes.empty() || from_bytes<std::uint32_t>(bytes) != version) return std::nullopt;
    return from_bytes<FilmRecord>(bytes.substr(sizeof version));
}

std::vector<FilmRecord> films_in(const std::string& cache) {
    std::vector<CacheEntry> entries = entries_on(cache, shelf::films);
    std::ranges::sort(entries, std::greater(), &CacheEntry::used_ns);
    std::vector<FilmRecord> films;
    for (const CacheEntry& entry : entries) {
        std::string bytes;
        if (examine_entry(entry.path, entry.key, &bytes) != EntryState::sound) continue;
        if (std::optional<FilmRecord> film = FilmRecord::from(bytes)) films.push_back(std::move(*film));
    }
    return films;
}

std::vector<FilmRecord> known_films(const std::string& cache) {
    std::vector<FilmRecord> films = films_in(cache);
    for (const CacheEntry& entry : entries_on(cache, shelf::archives)) {
        if (std::ranges::count(films, entry.key, &FilmRecord::id) > 0) continue;
        const std::string archive = archive_of(cache, entry.key);
        for (FilmRecord& film : archive.empty() ? std::vector<FilmRecord>() : films_in(archive)) {
            if (film.id() == entry.key) films.push_back(std::move(film));
        }
    }
    return films;
}

std::string archive_of(const std::string& cache, const Digest& film) {
    Notices unheard([](const std::string&) {});
    return KeyedStore(cache, shelf::archives, unheard).find(film).value_or("");
}

}  // namespace oscar
