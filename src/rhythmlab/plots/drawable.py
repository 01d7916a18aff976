"""What lets a result draw itself. matplotlib is imported only once something is drawn."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes


class Drawable(ABC):
    """A result that can be plotted, and that Jupyter shows as a picture."""

    @abstractmethod
    def _draw(self, axes: "Axes") -> "Artist":
        """Draw the result and label the axes. Returns the curve or image that was drawn."""

    def plot(self, ax: "Axes | None" = None, **style: Any) -> "Axes":
        """Draw it.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, in a new figure of pyplot's, which a notebook shows by
            itself and a script shows with ``plt.show()``.
        **style
            For matplotlib, such as ``color="red"`` or ``label="Anna"``.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on. Save the picture with ``.figure.savefig("name.png")``.
        """
        from rhythmlab.plots.style import given_or_new

        axes = given_or_new(ax)
        self._draw(axes).set(**style)
        return axes

    def _repr_png_(self) -> bytes:
        from rhythmlab.plots.style import PANEL_HEIGHT, grid, rendered, styled

        @styled
        def picture() -> bytes:
            figure, (axes,) = grid(1, 1, PANEL_HEIGHT)
            self._draw(axes)
            return rendered(figure, "png")

        return picture()
