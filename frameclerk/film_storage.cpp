#include "frameclerk/film_storage.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/atomic_file.hpp"
#include "base/file.hpp"
#include "base/interrupt.hpp"
#include "base/notices.hpp"

namespace oscar {

namespace {

namespace fs = std::filesystem;

using Item = std::pair<std::string_view, Digest>;  // a shelf and a key

Notices& unheard() {
    static Notices notices([](const std::string&) {});
    return notices;
}

std::string path_of(const std::string& folder, const Item& item) {
    const std::string name(item.first);
    return KeyedStore(folder, name.c_str(), unheard()).path_of(item.second);
}

std::set<Item> items_of(const FilmRecord& film) {
    std::set<Item> items;
    for (std::size_t place = 0; place < film.pictures.size(); ++place)
        items.emplace(shelf::frames, film.pictures[place].key);
    for (const FilmRecord::Stretch& stretch : film.stretches) {
        if (stretch.key) items.emplace(shelf::stretches, *stretch.key);
    }
    return items;
}

/// The film's items, without those that another film needs and has not archived.
std::set<Item> own_items(const std::string& cache, const FilmRecord& film) {
    std::set<Item> items = items_of(film);
    for_each_film(cache, [&](const FilmRecord& other) {
        if (other.id() == film.id()) return;
        const std::string archive = archive_of(cache, other.id());
        for (const Item& item : items_of(other)) {
            if (archive.empty() || !stamp_of(path_of(archive, item))) items.erase(item);
        }
    });
    return items;
}

bool is_sound(const std::string& folder, const Item& item) {
    return check_entry(path_of(folder, item), item.second) == EntryState::sound;
}

/// Copies an item and returns its size, or nothing if neither folder has it intact.
std::optional<std::uint64_t> copy(const Item& item, const std::string& from, const std::string& to,
                                  bool is_for_good, bool replaces = false) {
    check_interrupt();
    if (!replaces && is_sound(to, item)) return File::open(path_of(to, item)).size();
    if (from.empty() || !is_sound(from, item)) return std::nullopt;
    const std::string bytes = read_file(path_of(from, item));
    AtomicFile file(path_of(to, item));
    file.write(bytes);
    if (is_for_good) File::open(file.draft_path()).flush();
    file.publish();
    return bytes.size();
}

Moved copy_film(const FilmRecord& film, const std::vector<std::string>& sources, const std::string& to,
                bool is_for_good) {
    Moved moved;
    for (const Item& item : items_of(film)) {
        std::optional<std::uint64_t> size;
        for (const std::string& from : sources) size = size ? size : copy(item, from, to, is_for_good);
        if (item.first != shelf::frames) continue;
        if (size)
            moved.frames.add(*size);
        else
            ++moved.missing;
    }
    if (!copy({shelf::films, film.id()}, sources[0], to, is_for_good, true))
        copy({shelf::films, film.id()}, sources.back(), to, is_for_good, true);
    return moved;
}

}  // namespace

Moved archive_film(const std::string& cache, const FilmRecord& film, const std::string& archive) {
    if (std::error_code missing; fs::equivalent(cache, archive, missing))
        throw Error("this is the cache itself").in_file(archive);
    if (const std::optional<FilmRecord> old = film_in(archive, film.id()); old && !old->has_pictures_of(film))
        throw Error("this holds another version of " + film.output)
            .in_file(archive)
            .hint("archive each version in a folder of its own");
    Moved moved = copy_film(film, {cache, archive_of(cache, film.id())}, archive, true);
    KeyedStore places(cache, shelf::archives, unheard());
    const std::string whole_path = fs::absolute(archive).lexically_normal();
    places.keep(film.id(), whole_path);
    if (places.find(film.id()) != whole_path)
        throw Error("the frames are copied, but the cache cannot note where to").in_file(cache);
    for (const Item& item : own_items(cache, film)) {
        if (is_sound(archive, item)) drop_entry(path_of(cache, item), item.second);
    }
    moved.shared = std::ranges::count_if(items_of(film), [&](const Item& item) {
        return item.first == shelf::frames && stamp_of(path_of(cache, item));
    });
    return moved;
}

Moved restore_film(const std::string& cache, const FilmRecord& film, const std::string& archive) {
    return copy_film(film, {archive}, cache, false);
}

Tally drop_film(const std::string& cache, const FilmRecord& film) {
    std::set<Item> items = own_items(cache, film);
    items.emplace(shelf::films, film.id());
    Tally dropped;
    for (const Item& item : items) {
        const std::optional<FileStamp> stamp = stamp_of(path_of(cache, item));
        if (stamp && drop_entry(stamp->path, item.second)) dropped.add(stamp->size);
    }
    return dropped;
}

}  // namespace oscar
