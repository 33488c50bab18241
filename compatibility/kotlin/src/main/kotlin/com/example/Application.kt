package com.example

import io.queuety.JobContext
import io.queuety.JobHandler
import io.queuety.QueuetyHandler
import io.queuety.QueuetyTemplate
import io.queuety.RateLimit
import java.time.Instant
import java.util.concurrent.LinkedBlockingQueue
import java.util.concurrent.TimeUnit
import org.springframework.beans.factory.getBean
import org.springframework.boot.autoconfigure.SpringBootApplication
import org.springframework.boot.runApplication
import org.springframework.stereotype.Service

data class Line(val item: String, val count: Int = 1)

data class Order(val placed: Instant, val lines: List<Line>, val isGift: Boolean, val note: String? = null)

val received = LinkedBlockingQueue<Any>()

@QueuetyHandler("ship", rateLimit = RateLimit(max = 5, window = "1s"))
class Ship : JobHandler<Order> {
    override fun handle(payload: Order, job: JobContext) = received.put(payload)
}

@Service
class Warehouse {
    @QueuetyHandler("pick")
    fun pick(lines: List<Line>) = received.put(lines)
}

@SpringBootApplication
class Application

fun main(args: Array<String>) {
    runApplication<Application>(*args).use { context ->
        fun expect(handler: String, payload: Any, expected: Any = payload) {
            context.getBean<QueuetyTemplate>().dispatch(handler, payload)
            val actual = received.poll(60, TimeUnit.SECONDS)
            check(actual == expected) { "$handler received $actual instead of $expected" }
        }

        expect("ship", Order(Instant.now(), listOf(Line("tea", 2)), isGift = true))
        // As a job that was stored before the class had its second property.
        expect("pick", listOf(mapOf("item" to "milk")), listOf(Line("milk", 1)))
        println("Passed: Kotlin ${KotlinVersion.CURRENT}")
    }
}
