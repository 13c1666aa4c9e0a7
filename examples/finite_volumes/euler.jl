# The Euler equations of an ideal gas, as ordinary functions that know nothing of ixview.

const State = SVector{4,Float64} # density, two components of momentum, and energy
const γ = 1.4

function state(density, velocity, pressure)
    energy = pressure / (γ - 1) + density * dot(velocity, velocity) / 2
    return SVector(density, density * velocity[1], density * velocity[2], energy)
end

"What a state carries through a face, and the speeds of gas and sound times the face's length."
function physical_flux(q, normal)
    velocity = SVector(q[2], q[3]) / q[1]
    pressure = (γ - 1) * (q[4] - q[1] * dot(velocity, velocity) / 2)
    across, sound = dot(velocity, normal), sqrt(γ * pressure / q[1])
    flux = across * q + pressure * SVector(0, normal[1], normal[2], across)
    return flux, across, sound * norm(normal)
end

"The flux of Harten, Lax and van Leer from state `a` to state `b`."
function riemann(a, b, normal)
    flux_a, across_a, sound_a = physical_flux(a, normal)
    flux_b, across_b, sound_b = physical_flux(b, normal)
    slow = min(across_a - sound_a, across_b - sound_b)
    fast = max(across_a + sound_a, across_b + sound_b)
    slow >= 0 && return flux_a
    fast <= 0 && return flux_b
    return (fast * flux_a - slow * flux_b + slow * fast * (b - a)) / (fast - slow)
end
