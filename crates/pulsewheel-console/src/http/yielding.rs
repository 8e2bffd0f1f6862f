//! Paths that the console took after games could serve their own. At those the game's routes are
//! asked first, so that a game which had one keeps it.

use std::convert::Infallible;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::map_response;
use axum::response::Response;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;

/// On a response from one of the game's routes, as against its fallback.
#[derive(Clone)]
struct Routed;

/// Serves `games` routes, and `ours` at those of `paths` for which it has no answer.
pub(super) fn router(games: Router, ours: Router, paths: &'static [&str]) -> Router {
    let mark = async |mut response: Response| {
        response.extensions_mut().insert(Routed);
        response
    };
    let marked = match games.has_routes() {
        true => games.clone().route_layer(map_response(mark)),
        false => games.clone(),
    };
    Router::new().fallback(async move |request: Request| {
        if !paths.contains(&request.uri().path()) {
            return answer(games, request).await;
        }
        let (head, body) = request.into_parts();
        let response = answer(marked, Request::from_parts(head.clone(), body)).await;
        let is_unclaimed = match response.status() {
            StatusCode::NOT_FOUND => response.extensions().get::<Routed>().is_none(),
            status => status == StatusCode::METHOD_NOT_ALLOWED,
        };
        if !is_unclaimed {
            return response;
        }
        let own = answer(ours, Request::from_parts(head, Body::empty())).await;
        // If neither takes the method, the game's refusal lists those that it does take.
        match [own.status(), response.status()] {
            [
                StatusCode::METHOD_NOT_ALLOWED,
                StatusCode::METHOD_NOT_ALLOWED,
            ] => response,
            _ => own,
        }
    })
}

async fn answer(router: Router, request: Request) -> Response {
    let Ok::<_, Infallible>(response) = TowerToHyperService::new(router).call(request).await;
    response
}
