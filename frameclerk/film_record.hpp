#pragma once

#include <array>
#include <optional>

#include "base/keyed_store.hpp"
#include "frameclerk/spooled_list.hpp"
#include "stage/shot.hpp"

namespace oscar {

/// What tells why two pictures differ: short hashes of the sides of a shot.
struct Traits {
    enum Side : std::uint8_t {
        program,
        settings,
        camera,
        lights,
        background,
        cast,
        poses,
        shapes,
        looks,
        blur,
        side_count
    };
    static constexpr std::size_t most_named = 12;

    std::array<std::uint32_t, side_count> sides{};
    std::array<std::uint16_t, most_named> actors{};  ///< Those of the film's `names`.

    void fields(auto& visit) { visit(sides, actors); }
};

/// What a film is made of. It is an entry on the shelf of films, which the catalogue is built from.
struct FilmRecord {
    static constexpr std::uint32_t version = 1;

    struct Picture {
        std::int64_t frame = 0;
        Digest key;
        Traits traits;

        void fields(auto& visit) { visit(frame, key, traits); }
    };

    /// Frames that are encoded on their own.
    struct Stretch {
        std::int64_t first = 0;
        std::int64_t count = 0;
        std::optional<Digest> key;  ///< Unless it cannot be kept.

        void fields(auto& visit) { visit(first, count, key); }
    };

    /// What may be chosen from the data, as of its first picture that has any.
    struct Choices {
        struct Colors {
            std::string actor;
            Range range;

            void fields(auto& visit) { visit(actor, range); }
        };

        std::uint64_t steps = 0;
        Vec3 position{0};
        Vec3 focal_point{0};
        std::vector<Colors> colors;

        void fields(auto& visit) { visit(steps, position, focal_point, colors); }
    };

    std::string script;  ///< This and the next are absolute.
    std::string output;
    Digest script_hash;
    Size size;
    double fps = 24;
    std::int64_t frames = 0;
    bool is_recorded = false;
    SpooledList<Picture> pictures;  ///< In the order of their frames.
    std::vector<Stretch> stretches;
    std::vector<std::string> names;
    Choices choices;

    Digest id() const;
    bool has_pictures_of(const FilmRecord& other) const;
    /// Its place among the pictures, or that of the next if the frame has none.
    std::size_t first_picture_of(std::int64_t frame) const;

    /// Of all that is stored.
    Digest hash() const;
    void keep_in(KeyedStore& records) const;
    /// From an entry that is open. Nothing if there is none, or it has a later version.
    static std::optional<FilmRecord> from(const std::shared_ptr<File>& entry);

private:
    /// It is stored as the version and then its members, in their order.
    std::string piece(std::size_t number) const;
};

/// The ids of the films of a cache or an archive, the last used first. Their records may be damaged.
std::vector<Digest> films_in(const std::string& cache);
/// This does not count as a use.
std::optional<FilmRecord> film_in(const std::string& cache, const Digest& id);

/// Films come one at a time, since the record of a long one holds its file open.
using FilmVisitor = std::function<void(const FilmRecord&)>;
void for_each_film(const std::string& cache, const FilmVisitor& visit);
/// With those whose records only their archives still have.
void for_each_known_film(const std::string& cache, const FilmVisitor& visit);

/// The folder that a film's frames were last moved to. Empty if there is none.
std::string archive_of(const std::string& cache, const Digest& film);

}  // namespace oscar
