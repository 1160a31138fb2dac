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

namespace oscar::app {

namespace {

namespace fs = std::filesystem;

std::string format_tally(const CacheUsage& tally, const char* one, const char* many) {
    return fmt::format("{} {} ({})", tally.entries, tally.entries == 1 ? one : many,
                       format_bytes(tally.bytes));
}

bool matches_name(const frameclerk::FilmRecord& film, const std::string& name, bool exactly) {
    const auto matches_path = [&](const fs::path& path) {
        return path == fs::absolute(name).lexically_normal() ||
               (!exactly && (path.filename() == name || path.stem() == name));
    };
    return name == frameclerk::short_id(film) || matches_path(film.script) || matches_path(film.output);
}

class ClerkActions {
public:
    ClerkActions(const CommandLine& line, Notices& notices)
        : line_(line), cache_(line.cache_folder), notices_(notices) {}

    bool status() const {
        std::cout << "cache: " << cache_ << '\n';
        CacheUsage all;
        for (const char* name : cache_section::all) {
            CacheUsage tally;
            for (const CacheEntry& entry : entries_in_section(cache_, name)) {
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
        const std::vector<frameclerk::FilmSummary> films = frameclerk::rebuild_catalogue(cache_);
        constexpr const char* row = "{:<8} {:>7} {:>7} {:>8} {:<8} {}\n";
        std::cout << (films.empty() ? "the cache has no films\n"
                                    : fmt::format(row, "film", "frames", "cached", "archived", "recorded",
                                                  "script and output"));
        for (const frameclerk::FilmSummary& film : films)
            std::cout << fmt::format(row, film.id, film.frames, film.cached, film.archived,
                                     film.is_recorded ? "yes" : "no",
                                     film.script + " -> " + film.output +
                                         (film.archive.empty() ? "" : ", archived in " + film.archive));
        return true;
    }

    /// Drops damaged entries from the cache, but only reports those of an archive.
    bool verify() const {
        const std::string& archive = line_.clerk.folder;
        if (!archive.empty()) require_archive(archive);
        CacheUsage intact;
        CacheUsage damaged;
        for (const CacheEntry& entry : all_cache_entries(archive.empty() ? cache_ : archive)) {
            check_interrupt();
            const EntryState state = check_entry(entry.path, entry.key);
            if (state == EntryState::valid) intact.add(entry.bytes);
            if (state == EntryState::foreign)
                notices_.note(
                    Diagnostic("this is not recognised as an entry, and is left alone").in_file(entry.path));
            if (state != EntryState::damaged) continue;
            damaged.add(entry.bytes);
            std::cout << (archive.empty() && drop_entry(entry.path, entry.key) ? "damaged, and dropped: "
                                                                               : "damaged: ")
                      << entry.path << '\n';
        }
        std::cout << fmt::format("{} sound, {} damaged\n", format_tally(intact, "entry", "entries"),
                                 damaged.entries);
        return damaged.entries == 0;
    }

    bool prune() const {
        const std::uint64_t max_bytes = line_.clerk.size.value_or(cache_limit(cache_));
        CacheUsage dropped =
            line_.clerk.film.empty() ? prune_cache(cache_, max_bytes, max_bytes) : CacheUsage();
        if (!line_.clerk.film.empty())
            for_each_chosen(cache_, frameclerk::for_each_film, [&](const frameclerk::FilmRecord& film) {
                const CacheUsage own = frameclerk::drop_film(cache_, film);
                std::cout << film.script << " -> " << film.output << '\n';
                dropped = {dropped.entries + own.entries, dropped.bytes + own.bytes};
            });
        std::cout << "dropped " << format_tally(dropped, "entry", "entries") << '\n';
        return true;
    }

    bool archive() const {
        bool is_complete = true;
        for_each_chosen(cache_, frameclerk::for_each_film, [&](const frameclerk::FilmRecord& film) {
            const frameclerk::TransferResult moved =
                frameclerk::archive_film(cache_, film, line_.clerk.folder);
            print_moved("archived", film, moved);
            if (moved.shared > 0)
                std::cout << moved.shared
                          << " of them stay in the cache too, since another film there needs them\n";
            is_complete = is_complete && moved.missing == 0;
        });
        return is_complete;
    }

    bool restore() const {
        bool is_complete = true;
        std::uint64_t bytes = 0;
        for_each_stored(false, [&](const frameclerk::FilmRecord& film, const std::string& archive) {
            const frameclerk::TransferResult moved = frameclerk::restore_film(cache_, film, archive);
            print_moved("restored", film, moved);
            is_complete = is_complete && moved.missing == 0;
            bytes += moved.frames.bytes;
        });
        if (bytes > cache_limit(cache_))
            notices_.warn(Diagnostic("this is more than the cache's limit, so the next run will prune it")
                              .hint("raise it with --cache-limit"));
        return is_complete;
    }

    bool export_pictures() const {
        require_unused_path(0);
        frameclerk::FilmRecord film;
        std::string archive;
        int films = 0;
        for_each_stored(true, [&](const frameclerk::FilmRecord& found, const std::string& its_archive) {
            film = found;
            archive = its_archive;
            ++films;
        });
        if (films > 1)
            throw Error(fmt::format("that is {} films", films), Error::Kind::usage)
                .hint("choose one by its id");
        frameclerk::FrameClerk clerk(cache_, notices_);
        if (!archive.empty()) clerk.add_archive(archive);
        std::unique_ptr<recorder::Recorder> recorder;
        std::vector<frameclerk::FilmRecord::Picture> first_pictures;
        for (std::size_t index = 0; index < film.pictures.size(); ++index) {
            const frameclerk::FilmRecord::Picture one = film.pictures[index];
            if (first_pictures.empty() || first_pictures.back().frame != one.frame)
                first_pictures.push_back(one);
        }
        for (std::size_t frame = 1; frame < first_pictures.size(); ++frame) require_unused_path(frame);
        std::optional<Size> size;
        for (const frameclerk::FilmRecord::Picture& one : first_pictures) {
            check_interrupt();
            const std::optional<Image> picture = clerk.find(one.key);
            if (!picture)
                throw Error(fmt::format("the picture of frame {} is missing or damaged", one.frame));
            const bool is_png = FilmFile{line_.output}.codec() == Codec::png;
            if (!is_png && size && *size != picture->size)
                throw Error("its pictures differ in size").hint("write them as in -o frames/%05d.png");
            size = picture->size;
            if (!recorder) recorder = open_export_recorder(film, *size, std::ssize(first_pictures), is_png);
            recorder->record(*picture);
        }
        if (!recorder) throw Error("this film has no 3D pictures");
        recorder->finish();
        std::cout << fmt::format("wrote {}: {}\n", line_.output, counted(first_pictures.size(), "picture"));
        return true;
    }

private:
    void require_unused_path(std::size_t frame) const {
        const bool is_png = FilmFile{line_.output}.codec() == Codec::png;
        if (const std::string path = is_png ? NamePattern(line_.output).name(frame) : line_.output;
            fs::exists(path))
            throw Error("`clerk export` replaces no file").in_file(path).hint("choose another name");
    }

    std::unique_ptr<recorder::Recorder> open_export_recorder(const frameclerk::FilmRecord& film, Size size,
                                                             std::int64_t frames, bool is_png) const {
        const recorder::Recording recording{.file = {line_.output},
                                            .size = size,
                                            .fps = film.fps,
                                            .frames = frames,
                                            .threads = line_.threads,
                                            .title = fs::path(film.script).filename()};
        return is_png ? recorder::open_png_recorder(recording)
                      : recorder::open_recorders({recording}, notices_);
    }

    static bool has_films(const std::string& folder) {
        return std::ranges::any_of(frameclerk::films_in(folder), [&](const Digest& id) {
            return frameclerk::film_in(folder, id).has_value();
        });
    }

    static void require_archive(const std::string& archive) {
        if (!has_films(archive)) throw Error("there is no archive here").in_file(archive);
    }

    /// Of the films that `for_each` finds, those that the command line names. They must share one script.
    void for_each_chosen(const std::string& folder, decltype(frameclerk::for_each_film) for_each,
                         const frameclerk::FilmVisitor& visit) const {
        const std::string& name = line_.clerk.film;
        std::set<std::string> exact;
        std::set<std::string> loose;
        for_each(folder, [&](const frameclerk::FilmRecord& film) {
            if (matches_name(film, name, true)) exact.insert(film.script);
            if (matches_name(film, name, false)) loose.insert(film.script);
        });
        const std::set<std::string>& scripts = exact.empty() ? loose : exact;
        if (scripts.size() > 1)
            throw Error(
                fmt::format("`{}` fits films of both {} and {}", name, *scripts.begin(), *scripts.rbegin()))
                .hint("name one by its id or its path");
        if (scripts.empty())
            throw Error("there is no film `" + name + "` here")
                .hint("`oscar clerk list` shows them; name one by its id, its script or its output");
        for_each(folder, [&](const frameclerk::FilmRecord& film) {
            if (matches_name(film, name, !exact.empty())) visit(film);
        });
    }

    /// Visits each chosen film with its archive folder, and throws if there is none. The command line may
    /// name a film, an archive, or both.
    void for_each_stored(
        bool may_be_in_cache,
        const std::function<void(const frameclerk::FilmRecord&, const std::string&)>& visit) const {
        const bool names_archive = line_.clerk.folder.empty() && has_films(line_.clerk.film);
        const std::string& archive = names_archive ? line_.clerk.film : line_.clerk.folder;
        if (!archive.empty()) {
            require_archive(archive);
            const auto with_archive = [&](const frameclerk::FilmRecord& film) { visit(film, archive); };
            if (names_archive) return frameclerk::for_each_film(archive, with_archive);
            return for_each_chosen(archive, frameclerk::for_each_film, with_archive);
        }
        bool is_found = false;
        for_each_chosen(cache_, frameclerk::for_each_known_film, [&](const frameclerk::FilmRecord& film) {
            const std::string folder = frameclerk::archive_of(cache_, film.id());
            if (folder.empty() && !may_be_in_cache) return;
            const std::optional<frameclerk::FilmRecord> stored =
                may_be_in_cache ? film : frameclerk::film_in(folder, film.id());
            if (!stored) return;
            is_found = true;
            visit(*stored, folder);
        });
        if (!is_found) throw Error("`" + line_.clerk.film + "` has not been archived");
    }

    static void print_moved(const char* verb, const frameclerk::FilmRecord& film,
                            const frameclerk::TransferResult& moved) {
        std::cout << fmt::format(
            "{} {} of {}{}\n", verb, format_tally(moved.frames, "picture", "pictures"), film.output,
            moved.missing > 0 ? fmt::format("; {} missing or damaged", moved.missing) : "");
    }

    const CommandLine& line_;
    const std::string& cache_;
    Notices& notices_;
};

}  // namespace

bool run_clerk(const CommandLine& line, Notices& notices) {
    static const std::map<std::string, bool (ClerkActions::*)() const> actions{
        {"status", &ClerkActions::status},         {"list", &ClerkActions::list},
        {"verify", &ClerkActions::verify},         {"prune", &ClerkActions::prune},
        {"archive", &ClerkActions::archive},       {"restore", &ClerkActions::restore},
        {"export", &ClerkActions::export_pictures}};
    const bool needs_cache = line.clerk.action == "prune" || line.clerk.action == "archive" ||
                             (line.clerk.action == "verify" && line.clerk.folder.empty());
    if (!fs::is_directory(line.cache_folder)) {
        if (needs_cache) throw Error("there is no cache here").in_file(line.cache_folder);
        if (line.clerk.action == "status" || line.clerk.action == "list")
            notices.note(Diagnostic("there is no cache here yet").in_file(line.cache_folder));
    }
    const bool has_succeeded = (ClerkActions(line, notices).*actions.at(line.clerk.action))();
    if (line.clerk.action != "list") frameclerk::rebuild_catalogue(line.cache_folder);
    return has_succeeded;
}

}  // namespace oscar::app
