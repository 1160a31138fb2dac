#include "frameclerk/film_storage.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/atomic_file.hpp"
#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "base/notices.hpp"

namespace oscar::frameclerk {

namespace {

namespace fs = std::filesystem;

using CacheItem = std::pair<std::string_view, Digest>;  // a shelf and a key

Notices& silent_notices() {
    static Notices notices;
    return notices;
}

std::string path_of(const std::string& folder, const CacheItem& item) {
    const std::string name(item.first);
    return KeyedStore(folder, name.c_str(), silent_notices()).path_of(item.second);
}

std::set<CacheItem> items_of(const FilmRecord& film) {
    std::set<CacheItem> items;
    for (std::size_t index = 0; index < film.pictures.size(); ++index)
        items.emplace(cache_section::frames, film.pictures[index].key);
    for (const FilmRecord::EncodedSegment& segment : film.segments) {
        if (segment.key) items.emplace(cache_section::segments, *segment.key);
    }
    return items;
}

/// The film's items, without those that another film needs and has not archived.
std::set<CacheItem> unshared_items(const std::string& cache, const FilmRecord& film) {
    std::set<CacheItem> items = items_of(film);
    for_each_film(cache, [&](const FilmRecord& other) {
        if (other.id() == film.id()) return;
        const std::string archive = archive_of(cache, other.id());
        for (const CacheItem& item : items_of(other)) {
            if (archive.empty() || !stamp_of(path_of(archive, item))) items.erase(item);
        }
    });
    return items;
}

bool is_intact(const std::string& folder, const CacheItem& item) {
    return check_entry(path_of(folder, item), item.second) == EntryState::valid;
}

/// Copies an item and returns its size, or nothing if neither folder has it intact.
std::optional<std::uint64_t> copy(const CacheItem& item, const std::string& from, const std::string& to,
                                  bool flushes, bool replaces = false) {
    check_interrupt();
    if (!replaces && is_intact(to, item)) return File::open(path_of(to, item)).size();
    if (from.empty() || !is_intact(from, item)) return std::nullopt;
    const std::string bytes = read_file(path_of(from, item));
    AtomicFile file(path_of(to, item));
    file.write(bytes);
    if (flushes) File::open(file.draft_path()).flush();
    file.publish();
    return bytes.size();
}

TransferResult copy_film(const FilmRecord& film, const std::vector<std::string>& sources,
                         const std::string& to, bool flushes) {
    TransferResult moved;
    for (const CacheItem& item : items_of(film)) {
        std::optional<std::uint64_t> size;
        for (const std::string& from : sources) size = size ? size : copy(item, from, to, flushes);
        if (item.first != cache_section::frames) continue;
        if (size)
            moved.frames.add(*size);
        else
            ++moved.missing;
    }
    if (!copy({cache_section::films, film.id()}, sources[0], to, flushes, true))
        copy({cache_section::films, film.id()}, sources.back(), to, flushes, true);
    return moved;
}

}  // namespace

TransferResult archive_film(const std::string& cache, const FilmRecord& film, const std::string& archive) {
    if (std::error_code missing; fs::equivalent(cache, archive, missing))
        throw Error("this is the cache itself").in_file(archive);
    if (const std::optional<FilmRecord> old = film_in(archive, film.id()); old && !old->has_pictures_of(film))
        throw Error("this holds another version of " + film.output)
            .in_file(archive)
            .hint("archive each version in a folder of its own");
    TransferResult moved = copy_film(film, {cache, archive_of(cache, film.id())}, archive, true);
    KeyedStore archive_paths(cache, cache_section::archives, silent_notices());
    const std::string absolute_path = fs::absolute(archive).lexically_normal();
    archive_paths.store(film.id(), absolute_path);
    if (archive_paths.find(film.id()) != absolute_path)
        throw Error("the frames are copied, but the cache cannot note where to").in_file(cache);
    for (const CacheItem& item : unshared_items(cache, film)) {
        if (is_intact(archive, item)) drop_entry(path_of(cache, item), item.second);
    }
    moved.shared = std::ranges::count_if(items_of(film), [&](const CacheItem& item) {
        return item.first == cache_section::frames && stamp_of(path_of(cache, item));
    });
    return moved;
}

TransferResult restore_film(const std::string& cache, const FilmRecord& film, const std::string& archive) {
    return copy_film(film, {archive}, cache, false);
}

CacheUsage drop_film(const std::string& cache, const FilmRecord& film) {
    std::set<CacheItem> items = unshared_items(cache, film);
    items.emplace(cache_section::films, film.id());
    CacheUsage dropped;
    for (const CacheItem& item : items) {
        const std::optional<FileStamp> stamp = stamp_of(path_of(cache, item));
        if (stamp && drop_entry(stamp->path, item.second)) dropped.add(stamp->size);
    }
    return dropped;
}

}  // namespace oscar::frameclerk
