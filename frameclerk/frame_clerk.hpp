#pragma once

#include <optional>
#include <string>

#include "base/keyed_store.hpp"
#include "stage/geometry/geometry_store.hpp"
#include "stage/shot.hpp"

namespace oscar {

/// The hash of all that decides a shot's 3D picture: what the renderer receives, with each recipe as the
/// bytes of the data that it uses, and the versions of the renderer and of OSCAR. The shot's time, its
/// identities and its overlays play no part.
Digest frame_key(Shot shot, GeometryStore& geometry, const std::string& renderer_version);

/// The width and the height, each as 32 bits, then the pixels as one zstd frame.
std::string packed_image(const Image& image);
/// Nothing if it is damaged.
std::optional<Image> unpacked_image(std::string_view bytes);

/// Keeps finished pictures by key. Safe for many threads and processes.
class FrameClerk {
public:
    /// With an empty folder, it keeps nothing.
    FrameClerk(std::string folder, Notices& notices) : store_(std::move(folder), notices) {}

    /// Nothing if it is missing or damaged.
    std::optional<Image> find(const Digest& key) const;
    void keep(const Digest& key, const Image& image);

private:
    KeyedStore store_;
};

}  // namespace oscar
