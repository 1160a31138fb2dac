#pragma once

#include "classes/data/liaison.hpp"

namespace oscar {

class Scene;

/// What a scene needs of a take, to record it and to show it. The liaison has the rest.
class Take : public Liaison, public Modeler {
public:
    static constexpr const char* class_name = "TAKE";

    virtual void begin_recording(const Scene& scene, double fps) = 0;
    virtual void record(const Shot& shot) = 0;
    /// `framed` is what the scene framed for want of a camera, if anything.
    virtual void end_recording(const std::vector<std::shared_ptr<const Chart>>& charts,
                               const Bounds& framed) = 0;

    /// All of the present moment but its instances. Nothing while it draws nothing.
    virtual std::optional<Shot> setting() const = 0;
    virtual std::vector<std::shared_ptr<const Chart>> charts() const = 0;
    /// See OverlayMember::takes_a_side.
    virtual bool takes_a_side() const = 0;
};

}  // namespace oscar
