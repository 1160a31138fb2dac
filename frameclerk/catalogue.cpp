#include "frameclerk/catalogue.hpp"

#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <variant>

#include "base/atomic_file.hpp"
#include "base/cache_pruning.hpp"
#include "base/file.hpp"
#include "base/notices.hpp"

namespace oscar::frameclerk {

namespace {

constexpr const char* schema = R"(
    PRAGMA user_version = 1;
    CREATE TABLE films (id TEXT PRIMARY KEY, script TEXT, output TEXT, width INTEGER, height INTEGER, fps REAL,
                        frames INTEGER, recorded INTEGER, archive TEXT);
    CREATE TABLE frames (film TEXT, frame INTEGER, pane INTEGER, picture TEXT, path TEXT, recorded INTEGER,
                         PRIMARY KEY (film, frame, pane)) WITHOUT ROWID;
)";

std::string path_in(const std::string& cache) {
    return cache + "/oscar-catalogue.sqlite";
}

class Database {
public:
    using Cell = std::variant<std::nullptr_t, std::int64_t, double, std::string>;

    /// An empty path opens an in-memory database.
    explicit Database(const std::string& path) {
        sqlite3* opened = nullptr;
        const int status =
            sqlite3_open_v2(path.empty() ? ":memory:" : std::filesystem::absolute(path).c_str(), &opened,
                            SQLITE_OPEN_READWRITE, "unix-none");
        handle_.reset(opened);
        check(status);
        execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -256");
    }

    void execute(const char* statements) {
        check(sqlite3_exec(handle_.get(), statements, nullptr, nullptr, nullptr));
    }

    /// Runs a statement, and returns the first cell of its first row, or "" if there is none.
    std::string run(const char* text, std::initializer_list<Cell> cells = {}) {
        Statement& statement = statements_.try_emplace(text, nullptr, sqlite3_finalize).first->second;
        if (!statement) {
            sqlite3_stmt* prepared = nullptr;
            check(sqlite3_prepare_v2(handle_.get(), text, -1, &prepared, nullptr));
            statement.reset(prepared);
        }
        int index = 0;
        for (const Cell& cell : cells) {
            sqlite3_bind_null(statement.get(), ++index);
            if (const auto* integer = std::get_if<std::int64_t>(&cell))
                sqlite3_bind_int64(statement.get(), index, *integer);
            if (const auto* real = std::get_if<double>(&cell))
                sqlite3_bind_double(statement.get(), index, *real);
            if (const auto* string = std::get_if<std::string>(&cell); string != nullptr && !string->empty())
                sqlite3_bind_text(statement.get(), index, string->c_str(), -1, nullptr);
        }
        const unsigned char* first =
            sqlite3_step(statement.get()) == SQLITE_ROW ? sqlite3_column_text(statement.get(), 0) : nullptr;
        std::string answer = first != nullptr ? reinterpret_cast<const char*>(first) : "";
        check(sqlite3_reset(statement.get()));
        return answer;
    }

private:
    using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

    void check(int status) const {
        if (status != SQLITE_OK)
            throw Error(std::string("the catalogue cannot be used: ") + sqlite3_errmsg(handle_.get()));
    }

    std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
    std::map<const char*, Statement> statements_;
};

FilmSummary add_film(Database& catalogue, const std::string& cache, const FilmRecord& film) {
    FilmSummary summary{short_id(film), film.script, film.output, archive_of(cache, film.id()),
                        film.frames,    0,           0,           film.is_recorded};
    Notices silent_notices;
    const KeyedStore cached_frames(std::filesystem::absolute(cache), cache_section::frames, silent_notices);
    const KeyedStore archived_frames(summary.archive, cache_section::frames, silent_notices);
    const auto exists = [](const std::string& path) { return access(path.c_str(), F_OK) == 0; };
    const std::int64_t recorded = film.is_recorded ? 1 : 0;
    catalogue.run("DELETE FROM frames WHERE film = ?", {summary.id});
    catalogue.run("INSERT OR REPLACE INTO films VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  {summary.id, film.script, film.output, std::int64_t{film.size.width},
                   std::int64_t{film.size.height}, film.fps, film.frames, recorded, summary.archive});
    const char* const add_row = "INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?)";
    std::size_t index = 0;
    for (std::int64_t frame = 0; frame < film.frames; ++frame) {
        bool is_cached = true;
        bool is_available = true;
        std::int64_t pane = 0;
        for (; index < film.pictures.size() && film.pictures[index].frame == frame; ++index) {
            const Digest key = film.pictures[index].key;
            std::string path = cached_frames.path_of(key);
            if (!exists(path)) {
                is_cached = false;
                path = !summary.archive.empty() && exists(archived_frames.path_of(key))
                           ? archived_frames.path_of(key)
                           : "";
            }
            is_available = is_available && !path.empty();
            catalogue.run(add_row, {summary.id, frame, pane++, key.hex(), path, recorded});
        }
        if (pane == 0) catalogue.run(add_row, {summary.id, frame, pane, nullptr, nullptr, recorded});
        if (is_available) ++(is_cached ? summary.cached : summary.archived);
    }
    return summary;
}

}  // namespace

std::string short_id(const FilmRecord& film) {
    return film.id().hex().substr(0, 8);
}

bool has_catalogue(const std::string& cache) {
    return access(path_in(cache).c_str(), F_OK) == 0;
}

std::vector<FilmSummary> rebuild_catalogue(const std::string& cache) {
    std::optional<AtomicFile> file;
    if (access(cache.c_str(), W_OK) == 0) file.emplace(path_in(cache));
    Database catalogue(file ? file->draft_path() : "");
    catalogue.execute(schema);
    catalogue.execute("BEGIN");
    std::vector<FilmSummary> summaries;
    for_each_known_film(
        cache, [&](const FilmRecord& film) { summaries.push_back(add_film(catalogue, cache, film)); });
    catalogue.execute("COMMIT");
    if (file) file->publish();
    return summaries;
}

void enter_in_catalogue(const std::string& cache, const FilmRecord& film) {
    try {
        AtomicFile file(path_in(cache));
        std::error_code missing;
        std::filesystem::copy_file(path_in(cache), file.draft_path(),
                                   std::filesystem::copy_options::overwrite_existing, missing);
        Database catalogue(file.draft_path());
        if (!missing && catalogue.run("PRAGMA user_version") == "1" &&
            catalogue.run("PRAGMA quick_check") == "ok") {
            catalogue.execute("BEGIN");
            add_film(catalogue, cache, film);
            catalogue.execute("COMMIT");
            return file.publish();
        }
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
    }
    rebuild_catalogue(cache);
}

}  // namespace oscar::frameclerk
