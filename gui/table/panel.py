from gui.context import View


class DataPanel(View):
    def refresh(self) -> None:
        self.update()
