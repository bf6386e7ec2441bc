# Limits for screening against ISO 5817 (steel, nickel and titanium; not aluminium).
#
# These figures are second-hand. CHECK THEM AGAINST YOUR COPY OF THE STANDARD, then set
# `checked: true`. Name your own file with the recipe key bead.limits or `weld measure --limits`.
#
# A limit is  base + t * thickness + b * bead width + a * nominal throat,  and at most `max`, in mm.
# `{}` permits nothing, and a level that is left out has no limit. With `short: true` the
# imperfection may be at most `short_mm` long in any `within_mm` of weld, or the same share of a
# shorter weld. A toe angle's `base` is the least angle in degrees. The first rule that fits the
# joint and the thickness is used.
format_version: 1
checked: false
short_mm: 25
within_mm: 100
rules:
  - imperfection: undercut
    reference: 5011, 5012
    joints: [bead, butt, fillet]
    up_to_thickness_mm: 3
    levels: {D: {t: 0.2, short: true}, C: {t: 0.1, short: true}, B: {}}
  - imperfection: undercut
    reference: 5011, 5012
    joints: [bead, butt, fillet]
    levels: {D: {t: 0.2, max: 1}, C: {t: 0.1, max: 0.5}, B: {t: 0.05, max: 0.5}}
  - imperfection: excess_weld_metal
    reference: "502"
    joints: [butt]
    levels:
      D: {base: 1, b: 0.25, max: 10}
      C: {base: 1, b: 0.15, max: 7}
      B: {base: 1, b: 0.1, max: 5}
  - imperfection: convexity
    reference: "503"
    joints: [fillet]
    levels:
      D: {base: 1, b: 0.25, max: 5}
      C: {base: 1, b: 0.15, max: 4}
      B: {base: 1, b: 0.1, max: 3}
  - imperfection: toe_angle
    reference: "505"
    joints: [butt]
    levels: {D: {base: 90}, C: {base: 110}, B: {base: 150}}
  - imperfection: toe_angle
    reference: "505"
    joints: [fillet]
    levels: {D: {base: 90}, C: {base: 100}, B: {base: 110}}
  - imperfection: underfill
    reference: 509, 511
    joints: [bead, butt]
    up_to_thickness_mm: 3
    levels: {D: {t: 0.25, short: true}, C: {t: 0.1, short: true}, B: {}}
  - imperfection: underfill
    reference: 509, 511
    joints: [bead, butt]
    levels:
      D: {t: 0.25, max: 2, short: true}
      C: {t: 0.1, max: 1, short: true}
      B: {t: 0.05, max: 0.5, short: true}
  - imperfection: misalignment
    reference: "5071"
    joints: [bead, butt]
    up_to_thickness_mm: 3
    levels: {D: {base: 0.2, t: 0.25}, C: {base: 0.2, t: 0.15}, B: {base: 0.2, t: 0.1}}
  - imperfection: misalignment
    reference: "5071"
    joints: [bead, butt]
    levels: {D: {t: 0.25, max: 5}, C: {t: 0.15, max: 4}, B: {t: 0.1, max: 3}}
  - imperfection: unequal_legs
    reference: "512"
    joints: [fillet]
    levels: {D: {base: 2, a: 0.2}, C: {base: 2, a: 0.15}, B: {base: 1.5, a: 0.15}}
  - imperfection: throat_too_small
    reference: "5213"
    joints: [fillet]
    up_to_thickness_mm: 3
    levels: {D: {base: 0.2, a: 0.1, short: true}, C: {base: 0.2, short: true}, B: {}}
  - imperfection: throat_too_small
    reference: "5213"
    joints: [fillet]
    levels:
      D: {base: 0.3, a: 0.1, max: 2, short: true}
      C: {base: 0.3, a: 0.1, max: 1, short: true}
      B: {}
  - imperfection: throat_too_large
    reference: "5214"
    joints: [fillet]
    levels: {C: {base: 1, a: 0.2, max: 4}, B: {base: 1, a: 0.15, max: 3}}
# What no profile of the weld's face can show.
not_assessed:
  - cracks
  - porosity and inclusions
  - lack of fusion
  - penetration and the root side
  - overlap hidden under the bead
