#pragma once

// The interface through which a scene records a TAKE and shows one. A liaison implements it.

#include "classes/data/liaison.hpp"

namespace oscar::classes {

class Scene;

class Take : public Liaison, public Modeler {
public:
    static constexpr const char* class_name = "TAKE";

    virtual void begin_recording(const Scene& scene, double fps) = 0;
    virtual void record(const Shot& shot) = 0;
    /// `framed` is the bounds that the scene framed for want of a camera, if any.
    virtual void end_recording(const std::vector<std::shared_ptr<const Chart>>& charts,
                               const Bounds& framed) = 0;

    /// The present shot without its instances. Nothing while the take draws nothing.
    virtual std::optional<Shot> setting() const = 0;
    virtual std::vector<std::shared_ptr<const Chart>> charts() const = 0;
    /// See OverlayMember::takes_a_side.
    virtual bool needs_side_margin() const = 0;
};

}  // namespace oscar::classes
