from vitrail import UI, Button, Label


def test_the_game_knows_when_a_click_would_go_to_the_ui(app):
    def is_over(point):
        app.input.move_mouse(point)
        app.step()
        return app.input.mouse_over_ui

    shop = app.world.spawn(UI(Button("Buy"), anchor="top_left"))
    app.world.spawn(UI(Label("Only words")))
    assert [is_over(each) for each in ((9, 9), (160, 120), (300, 200), (9, 9))] == [True, False, False, True]

    app.world.despawn_many([each for each, _ in app.world.query(UI)])
    assert shop not in app.world and not is_over((9, 9))
