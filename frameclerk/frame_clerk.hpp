#pragma once

#include <optional>
#include <string>

#include "base/cache_room.hpp"
#include "base/keyed_store.hpp"
#include "frameclerk/film_record.hpp"
#include "geometry/store/geometry_store.hpp"
#include "stage/shot.hpp"

namespace oscar {

/// The hash of all that decides a shot's 3D picture: what the renderer receives, with each recipe as the
/// bytes of the data that it uses, and the versions of the renderer and of OSCAR. The shot's time, its
/// identities and its overlays play no part.
/// With `traits` to fill in, `names` gains those of its first actors.
Digest frame_key(Shot shot, GeometryStore& geometry, const std::string& renderer_version,
                 Traits* traits = nullptr, std::vector<std::string>* names = nullptr);

/// The width and the height, each as 32 bits, then the pixels as one zstd frame.
std::string packed_image(const Image& image);
/// Nothing if it is damaged.
std::optional<Image> unpacked_image(std::string_view bytes);

/// Keeps finished pictures, and encoded stretches of film, by key. Safe for many threads and processes.
class FrameClerk {
public:
    /// With an empty `cache`, it keeps nothing.
    /// It also reads the archives that the cache knows of.
    FrameClerk(const std::string& cache, Notices& notices);

    /// Before any other call.
    void look_also_in(const std::string& archive);

    /// Nothing if it is missing or damaged.
    std::optional<Image> find(const Digest& key) const;
    /// Without reading it. This counts as a use.
    bool has(const Digest& key) const;
    void keep(const Digest& key, const Image& image);
    void keep_packed(const Digest& key, std::string_view packed) { shelves_.frames.keep(key, packed); }

    std::optional<std::string> find_stretch(const Digest& key) const;
    bool has_stretch(const Digest& key) const { return has_on(&Shelves::stretches, key); }
    void keep_stretch(const Digest& key, std::string_view bytes) { shelves_.stretches.keep(key, bytes); }

    /// The places of the film's pictures that will have to be drawn, each key once.
    std::vector<std::size_t> missing_from(const FilmRecord& film) const;

private:
    struct Shelves {
        Shelves(const std::string& cache, Notices& notices)
            : frames(cache, shelf::frames, notices), stretches(cache, shelf::stretches, notices) {}

        KeyedStore frames;
        KeyedStore stretches;
    };

    std::optional<std::string> find_on(KeyedStore Shelves::* shelf, const Digest& key) const;
    bool has_on(KeyedStore Shelves::* shelf, const Digest& key) const;

    Shelves shelves_;
    std::map<std::string, Shelves> archives_;
    Notices& notices_;
};

}  // namespace oscar
