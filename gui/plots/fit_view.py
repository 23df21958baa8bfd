from gui.context import View


class FitView(View):
    def refresh(self) -> None:
        self.update()
