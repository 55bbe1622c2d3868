fn surface(at: SurfacePoint, given: Surface) -> Surface {
    return given;
}
