#include "app/command_line/clerk_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>

#include "base/interrupt.hpp"
#include "base/name_pattern.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "frameclerk/catalogue.hpp"
#include "frameclerk/film_storage.hpp"
#include "frameclerk/frame_clerk.hpp"
#include "recorder/recorder.hpp"

namespace oscar {

namespace {

namespace fs = std::filesystem;

std::string in_words(const Tally& tally, const char* one, const char* many) {
    return fmt::format("{} {} ({})", tally.entries, tally.entries == 1 ? one : many,
                       format_bytes(tally.bytes));
}

bool is_called(const FilmRecord& film, const std::string& name, bool exactly) {
    const auto is_its = [&](const fs::path& path) {
        return path == fs::absolute(name).lexically_normal() ||
               (!exactly && (path.filename() == name || path.stem() == name));
    };
    return name == short_id(film) || is_its(film.script) || is_its(film.output);
}

class Clerk {
public:
    Clerk(const CommandLine& line, Notices& notices)
        : line_(line), cache_(line.cache_folder), notices_(notices) {}

    bool status() const {
        std::cout << "cache: " << cache_ << '\n';
        Tally all;
        for (const char* name : shelf::all) {
            Tally tally;
            for (const CacheEntry& entry : entries_on(cache_, name)) {
                tally.add(entry.bytes);
                all.add(entry.bytes);
            }
            std::cout << fmt::format("{:<10} {:>8} {:>10}\n", name, tally.entries, format_bytes(tally.bytes));
        }
        std::cout << fmt::format("{} of at most {}\n", format_bytes(all.bytes),
                                 format_bytes(cache_limit(cache_)));
        return true;
    }

    bool list() const {
        const std::vector<FilmSummary> films = rebuild_catalogue(cache_);
        constexpr const char* row = "{:<8} {:>7} {:>7} {:>8} {:<8} {}\n";
        std::cout << (films.empty() ? "the cache has no films\n"
                                    : fmt::format(row, "film", "frames", "cached", "archived", "recorded",
                                                  "script and output"));
        for (const FilmSummary& film : films)
            std::cout << fmt::format(row, film.id, film.frames, film.cached, film.archived,
                                     film.is_recorded ? "yes" : "no",
                                     film.script + " -> " + film.output +
                                         (film.archive.empty() ? "" : ", archived in " + film.archive));
        return true;
    }

    /// Drops damaged entries from the cache, but only reports those of an archive.
    bool verify() const {
        const std::string& archive = line_.clerk.folder;
        if (!archive.empty()) expect_archive(archive);
        Tally sound;
        Tally damaged;
        for (const CacheEntry& entry : entries_of(archive.empty() ? cache_ : archive)) {
            check_interrupt();
            const EntryState state = check_entry(entry.path, entry.key);
            if (state == EntryState::sound) sound.add(entry.bytes);
            if (state == EntryState::foreign)
                notices_.note(
                    Diagnostic("this is not recognised as an entry, and is left alone").in_file(entry.path));
            if (state != EntryState::damaged) continue;
            damaged.add(entry.bytes);
            std::cout << (archive.empty() && drop_entry(entry.path, entry.key) ? "damaged, and dropped: "
                                                                               : "damaged: ")
                      << entry.path << '\n';
        }
        std::cout << fmt::format("{} sound, {} damaged\n", in_words(sound, "entry", "entries"),
                                 damaged.entries);
        return damaged.entries == 0;
    }

    bool prune() const {
        const std::uint64_t most = line_.clerk.size.value_or(cache_limit(cache_));
        Tally dropped = line_.clerk.film.empty() ? prune_cache(cache_, most, most) : Tally();
        if (!line_.clerk.film.empty())
            for_each_chosen(cache_, for_each_film, [&](const FilmRecord& film) {
                const Tally own = drop_film(cache_, film);
                std::cout << film.script << " -> " << film.output << '\n';
                dropped = {dropped.entries + own.entries, dropped.bytes + own.bytes};
            });
        std::cout << "dropped " << in_words(dropped, "entry", "entries") << '\n';
        return true;
    }

    bool archive() const {
        bool is_whole = true;
        for_each_chosen(cache_, for_each_film, [&](const FilmRecord& film) {
            const Moved moved = archive_film(cache_, film, line_.clerk.folder);
            tell("archived", film, moved);
            if (moved.shared > 0)
                std::cout << moved.shared
                          << " of them stay in the cache too, since another film there needs them\n";
            is_whole = is_whole && moved.missing == 0;
        });
        return is_whole;
    }

    bool restore() const {
        bool is_whole = true;
        std::uint64_t bytes = 0;
        for_each_stored(false, [&](const FilmRecord& film, const std::string& archive) {
            const Moved moved = restore_film(cache_, film, archive);
            tell("restored", film, moved);
            is_whole = is_whole && moved.missing == 0;
            bytes += moved.frames.bytes;
        });
        if (bytes > cache_limit(cache_))
            notices_.warn(Diagnostic("this is more than the cache's limit, so the next run will prune it")
                              .hint("raise it with --cache-limit"));
        return is_whole;
    }

    bool export_pictures() const {
        expect_free(0);
        FilmRecord film;
        std::string archive;
        int films = 0;
        for_each_stored(true, [&](const FilmRecord& found, const std::string& its_archive) {
            film = found;
            archive = its_archive;
            ++films;
        });
        if (films > 1)
            throw Error(fmt::format("that is {} films", films), Error::Kind::usage)
                .hint("choose one by its id");
        FrameClerk clerk(cache_, notices_);
        if (!archive.empty()) clerk.look_also_in(archive);
        std::unique_ptr<Recorder> recorder;
        std::vector<FilmRecord::Picture> firsts;
        for (std::size_t place = 0; place < film.pictures.size(); ++place) {
            const FilmRecord::Picture one = film.pictures[place];
            if (firsts.empty() || firsts.back().frame != one.frame) firsts.push_back(one);
        }
        for (std::size_t frame = 1; frame < firsts.size(); ++frame) expect_free(frame);
        std::optional<Size> size;
        for (const FilmRecord::Picture& one : firsts) {
            check_interrupt();
            const std::optional<Image> picture = clerk.find(one.key);
            if (!picture)
                throw Error(fmt::format("the picture of frame {} is missing or damaged", one.frame));
            const bool is_png = FilmFile{line_.output}.codec() == Codec::png;
            if (!is_png && size && *size != picture->size)
                throw Error("its pictures differ in size").hint("write them as in -o frames/%05d.png");
            size = picture->size;
            if (!recorder) recorder = open_one(film, *size, std::ssize(firsts), is_png);
            recorder->record(*picture);
        }
        if (!recorder) throw Error("this film has no 3D pictures");
        recorder->finish();
        std::cout << fmt::format("wrote {}: {}\n", line_.output, counted(firsts.size(), "picture"));
        return true;
    }

private:
    void expect_free(std::size_t frame) const {
        const bool is_png = FilmFile{line_.output}.codec() == Codec::png;
        if (const std::string path = is_png ? NamePattern(line_.output).name(frame) : line_.output;
            fs::exists(path))
            throw Error("`clerk export` replaces no file").in_file(path).hint("choose another name");
    }

    std::unique_ptr<Recorder> open_one(const FilmRecord& film, Size size, std::int64_t frames,
                                       bool is_png) const {
        const Recording recording{.file = {line_.output},
                                  .size = size,
                                  .fps = film.fps,
                                  .frames = frames,
                                  .threads = line_.threads,
                                  .title = fs::path(film.script).filename()};
        return is_png ? open_png_recorder(recording) : open_recorders({recording}, notices_);
    }

    static bool has_films(const std::string& folder) {
        return std::ranges::any_of(films_in(folder),
                                   [&](const Digest& id) { return film_in(folder, id).has_value(); });
    }

    static void expect_archive(const std::string& archive) {
        if (!has_films(archive)) throw Error("there is no archive here").in_file(archive);
    }

    /// Of the films that `for_each` finds, those that the command line names. They must share one script.
    void for_each_chosen(const std::string& folder, decltype(for_each_film) for_each,
                         const FilmVisitor& visit) const {
        const std::string& name = line_.clerk.film;
        std::set<std::string> exact;
        std::set<std::string> loose;
        for_each(folder, [&](const FilmRecord& film) {
            if (is_called(film, name, true)) exact.insert(film.script);
            if (is_called(film, name, false)) loose.insert(film.script);
        });
        const std::set<std::string>& scripts = exact.empty() ? loose : exact;
        if (scripts.size() > 1)
            throw Error(
                fmt::format("`{}` fits films of both {} and {}", name, *scripts.begin(), *scripts.rbegin()))
                .hint("name one by its id or its path");
        if (scripts.empty())
            throw Error("there is no film `" + name + "` here")
                .hint("`oscar clerk list` shows them; name one by its id, its script or its output");
        for_each(folder, [&](const FilmRecord& film) {
            if (is_called(film, name, !exact.empty())) visit(film);
        });
    }

    /// Visits each chosen film with its archive folder, and throws if there is none. The command line may
    /// name a film, an archive, or both.
    void for_each_stored(bool may_be_in_cache,
                         const std::function<void(const FilmRecord&, const std::string&)>& visit) const {
        const bool names_archive = line_.clerk.folder.empty() && has_films(line_.clerk.film);
        const std::string& archive = names_archive ? line_.clerk.film : line_.clerk.folder;
        if (!archive.empty()) {
            expect_archive(archive);
            const auto with_archive = [&](const FilmRecord& film) { visit(film, archive); };
            if (names_archive) return for_each_film(archive, with_archive);
            return for_each_chosen(archive, for_each_film, with_archive);
        }
        bool is_found = false;
        for_each_chosen(cache_, for_each_known_film, [&](const FilmRecord& film) {
            const std::string folder = archive_of(cache_, film.id());
            if (folder.empty() && !may_be_in_cache) return;
            const std::optional<FilmRecord> stored = may_be_in_cache ? film : film_in(folder, film.id());
            if (!stored) return;
            is_found = true;
            visit(*stored, folder);
        });
        if (!is_found) throw Error("`" + line_.clerk.film + "` has not been archived");
    }

    static void tell(const char* deed, const FilmRecord& film, const Moved& moved) {
        std::cout << fmt::format(
            "{} {} of {}{}\n", deed, in_words(moved.frames, "picture", "pictures"), film.output,
            moved.missing > 0 ? fmt::format("; {} missing or damaged", moved.missing) : "");
    }

    const CommandLine& line_;
    const std::string& cache_;
    Notices& notices_;
};

}  // namespace

bool run_clerk(const CommandLine& line, Notices& notices) {
    static const std::map<std::string, bool (Clerk::*)() const> deeds{
        {"status", &Clerk::status},         {"list", &Clerk::list},       {"verify", &Clerk::verify},
        {"prune", &Clerk::prune},           {"archive", &Clerk::archive}, {"restore", &Clerk::restore},
        {"export", &Clerk::export_pictures}};
    const bool needs_cache = line.clerk.deed == "prune" || line.clerk.deed == "archive" ||
                             (line.clerk.deed == "verify" && line.clerk.folder.empty());
    if (!fs::is_directory(line.cache_folder)) {
        if (needs_cache) throw Error("there is no cache here").in_file(line.cache_folder);
        if (line.clerk.deed == "status" || line.clerk.deed == "list")
            notices.note(Diagnostic("there is no cache here yet").in_file(line.cache_folder));
    }
    const bool has_succeeded = (Clerk(line, notices).*deeds.at(line.clerk.deed))();
    if (line.clerk.deed != "list") rebuild_catalogue(line.cache_folder);
    return has_succeeded;
}

}  // namespace oscar
